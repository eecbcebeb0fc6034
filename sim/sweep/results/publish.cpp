#include "sim/sweep/results/publish.hpp"

#include <fmt/format.h>

#include "sim/io/atomic_file.hpp"
#include "sim/sweep/results/csv_tables.hpp"
#include "sim/sweep/results/report.hpp"
#include "sim/sweep/results/results_json.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {

std::string publish(const Plan& plan, const Findings& findings, const SweepFolder& folder) {
  const auto& [results, means, json, report] = result_files;
  write_file(folder.file(results), results_csv(plan, findings));
  write_file(folder.file(means), means_csv(plan, findings));
  std::string json_results = results_json(plan, findings);
  write_file(folder.file(json), json_results);
  write_file(folder.file(report), sweep_report(plan, findings));
  fmt::print(stderr, "wrote {}, {}, {} and {}\n", printable(folder.file(results)), means, json, report);
  return json_results;
}

}  // namespace tapline::sweeps
