#include "sim/report/page.hpp"
#include "sim/sweep/outputs.hpp"

namespace tapline::sweeps {

std::string sweep_report(const Plan& plan, const Findings& findings) {
  const std::string name = plan.file.substr(folder_part(plan.file).size());
  TemplateData data;
  data.set("name", name);
  data.set("base", plan.base);
  const std::string script = R"(<script id="sweep" type="application/json">)" +
                             json_for_script(report_json(plan, findings)) + "</script>";
  return render_page(
      {.title = name + ": a tapline sweep",
       .body = render_template("sweep.html", data) + script,
       .styles = {"sweep.css"},
       .scripts = {"chart.min.js", "sweep_data.js", "sweep_charts.js", "sweep_table.js", "sweep_page.js"}});
}

}  // namespace tapline::sweeps
