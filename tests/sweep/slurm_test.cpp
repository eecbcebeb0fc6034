#include <fmt/format.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>

#include "sim/sweep/store/folder.hpp"
#include "tests/sweep/sweep_support.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::array<int, 2> two_free_ports() {
  std::array<int, 2> ports{};
  const std::array sockets{::socket(AF_INET, SOCK_STREAM, 0), ::socket(AF_INET, SOCK_STREAM, 0)};
  for (std::size_t number = 0; number < 2; ++number) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const general = reinterpret_cast<sockaddr*>(&address);
    if (::bind(sockets[number], general, size) != 0 || ::getsockname(sockets[number], general, &size) != 0)
      throw std::runtime_error("no free port");
    ports[number] = ntohs(address.sin_port);
  }
  for (const int socket : sockets) ::close(socket);
  return ports;
}

/// A real controller and one node, on loopback, as whoever runs the test. `SLURM_CONF` names it.
class SlurmCluster {
 public:
  SlurmCluster() {
    // Slurm's settings cannot hold the space in a sandbox's name.
    if (::mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
    // The daemons listen on the address of the host's name, which may not be loopback, so they get another
    // name.
    shell(R"(echo '#include <string.h>
                   int gethostname(char* name, size_t size) { strncpy(name, "localhost", size); return 0; }' |
             cc -shared -fPIC -x c - -o localhost.so && /usr/sbin/mungekey -k munge.key && cat >slurm.conf)",
          settings());
    ::setenv("SLURM_CONF", (folder_ + "/slurm.conf").c_str(), 1);
    start("munged", {"-F", "--force", "--key-file=munge.key", "--socket=" + folder_ + "/munge.socket",
                     "--pid-file=munge.pid", "--seed-file=munge.seed", "--origin=127.0.0.1"});
    eventually([&] { return shell("test -S munge.socket").status == 0; });
    start("slurmctld", {"-D"});
    start("slurmd", {"-D", "-N", "n1"});
  }
  SlurmCluster(const SlurmCluster&) = delete;
  SlurmCluster& operator=(const SlurmCluster&) = delete;
  ~SlurmCluster() {
    shell("scancel --me");
    // Each job has a slurmstepd, which would outlive the daemons.
    eventually([&] { return shell("squeue --noheader").out.empty(); });
    daemons_.clear();
    run_process("/bin/rm", {"-rf", folder_});
  }

  ProcessResult shell(const std::string& command, const std::string& input = "") const {
    return run_process("/bin/sh", {"-c", command},
                       {.input = input, .folder = folder_, .hidden_variables = {"SQUEUE_"}});
  }
  bool becomes_ready() const {
    return eventually([&] { return shell("sinfo --noheader --format=%t").out == "idle\n"; });
  }
  std::string logs() const { return shell("tail -n 30 *.log").out; }
  bool listens_on_loopback() const {
    const std::string sockets = read_file("/proc/net/tcp");
    return std::ranges::all_of(ports_, [&](int port) {
      return sockets.find(fmt::format("0100007F:{:04X} 00000000:0000 0A", port)) != std::string::npos;
    });
  }

 private:
  std::string settings() const {
    return fmt::format(R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={0}
SlurmdPort={1}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={2}
SlurmdUser={2}
AuthInfo=socket={3}/munge.socket
StateSaveLocation={3}/state
SlurmdSpoolDir={3}/spool
SlurmctldPidFile={3}/slurmctld.pid
SlurmdPidFile={3}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MaxArraySize=4
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=n1 Default=YES
)",
                       ports_[0], ports_[1], ::getpwuid(::getuid())->pw_name, folder_);
  }

  void start(const std::string& daemon, Texts words) {
    words.insert(words.begin(),
                 {"/usr/bin/env", "LD_PRELOAD=" + folder_ + "/localhost.so", "/usr/sbin/" + daemon});
    daemons_.emplace_front(words, folder_, folder_ + "/" + daemon + ".log");
  }

  std::string folder_ = "/tmp/tapline-slurm-XXXXXX";
  std::array<int, 2> ports_ = two_free_ports();
  std::list<Background> daemons_;
};

void expect_packed_array_to_match(const SweepBox& box, const SlurmCluster& cluster) {
  const std::string folder = "it's $(touch oops) 100%j \"here\"";
  const ProcessResult ran =
      box.sweep({"--slurm", "--sbatch=--comment=a $(touch oops)", "--sbatch=-p main"}, folder);
  ASSERT_EQ(ran.status, 0) << ran.err << ran.out << cluster.logs();
  EXPECT_THAT(ran.err, HasSubstr("24 points in 4 tasks"));
  EXPECT_EQ(box.read(folder + "/results.csv"), box.read("local/results.csv"));
  EXPECT_EQ(box.records(folder), 24U);
  EXPECT_EQ(sweeps::files_ending(box.path(folder + "/sweep-store/"), ".log").size(), 4U);
  EXPECT_THAT(cluster.shell("scontrol show job").out, HasSubstr("Comment=a $(touch oops)"));
  EXPECT_FALSE(box.has("oops"));
  EXPECT_THAT(box.sweep({"--slurm"}, folder).err, Not(HasSubstr("submitted")));
}

void expect_lost_tasks_to_be_resumed(const SweepBox& box, const SlurmCluster& cluster) {
  const ProcessResult held = box.sweep(
      {"--slurm", "--no-wait", "--sbatch=--hold", "--sbatch=--quiet", "--sbatch=-J mine", "--tasks", "3"});
  ASSERT_EQ(held.status, 0) << held.err;
  const std::string record = read_file(sweeps::files_ending(box.path("out/sweep-store/"), ".job").at(0));
  const std::string job = record.substr(0, record.find('\n'));
  EXPECT_THAT(cluster.shell("squeue --format='%F %j'").out, HasSubstr(job + " mine"));
  Background again = box.start_sweep({"--slurm"});
  ASSERT_TRUE(eventually(
      [&] { return box.has("sweep.log") && box.read("sweep.log").find("queued") != std::string::npos; }));
  cluster.shell(fmt::format("scancel {0}_1; scontrol release {0}_0 {0}_2", job));
  EXPECT_EQ(again.wait(), 1);
  EXPECT_THAT(box.read("sweep.log"), Not(HasSubstr("submitted")));
  EXPECT_THAT(box.read("sweep.log"), HasSubstr("16 ok, 8 pending"));

  const ProcessResult rest =
      box.sweep({"--slurm", "--sbatch=--cpus-per-task=2", "--tasks", "2", "--jobs", "2"});
  EXPECT_EQ(rest.status, 0);
  EXPECT_THAT(rest.err, HasSubstr("8 points in 2 tasks"));
  EXPECT_EQ(box.records(), 24U);
  EXPECT_EQ(box.read("out/results.csv"), box.read("local/results.csv"));
}

void expect_site_limit_to_hold(const SweepBox& box, const SlurmCluster& cluster, const std::string& edit,
                               const std::string& folder, const std::string& tasks) {
  ASSERT_EQ(cluster.shell("sed -i '" + edit + "' slurm.conf && scontrol reconfigure").status, 0);
  EXPECT_THAT(box.sweep({"--slurm"}, folder).err, HasSubstr("24 points in " + tasks));
  EXPECT_EQ(box.read(folder + "/results.csv"), box.read("local/results.csv")) << cluster.logs();
}

// One test, since a cluster takes seconds to start.
TEST(SweepOnSlurm, GivesTheSameBytesAsALocalSweep) {
  const SweepBox box;
  box.describe("vary: {networks: 1..4, noise: [0, 0.25], seed: 1..3}");
  ASSERT_EQ(box.sweep({}, "local").status, 0);
  const SlurmCluster cluster;
  ASSERT_TRUE(cluster.becomes_ready()) << cluster.logs();
  ASSERT_TRUE(cluster.listens_on_loopback());

  // If they reached Slurm, these would hide a live job, show an ended one, or leave points out.
  for (const auto& [name, value] : {std::pair{"SQUEUE_PARTITION", "other"},
                                    {"SQUEUE_STATES", "all"},
                                    {"SBATCH_WAIT", "1"},
                                    {"SBATCH_ARRAY_INX", "7"},
                                    {"SLURM_ARRAY_TASK_ID", "5"}})
    ::setenv(name, value, 1);
  expect_packed_array_to_match(box, cluster);
  expect_lost_tasks_to_be_resumed(box, cluster);

  expect_site_limit_to_hold(box, cluster, "s/sched_interval/max_array_tasks=2,&/", "back\\slash %j",
                            "2 tasks");
  expect_site_limit_to_hold(box, cluster, "s/MaxArraySize=4/MaxArraySize=0/", "no arrays", "1 task");

  const ProcessResult refused = box.sweep({"--slurm", "--sbatch=--partition=nonesuch"}, "refused");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("nonesuch"));
}

}  // namespace
}  // namespace tapline::testing
