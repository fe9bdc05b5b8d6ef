#include "measure/benchmark_shim.h"

#include <benchmark/benchmark.h>
#include <string>
#include <vector>

namespace {

// The C side keeps every sample, so the library's own summaries are not needed.
class SilentReporter : public benchmark::BenchmarkReporter {
    bool ReportContext(const Context &) override {
        return true;
    }
    void ReportRuns(const std::vector<Run> &) override {}
};

// The library would take its verbosity from a variable named V, which make also uses.
void set_flags() {
    static std::vector<std::string> flags = {
        "packbench", "--benchmark_enable_random_interleaving=true", "--v=0"};
    std::vector<char *> arguments;
    arguments.reserve(flags.size());
    for (auto &flag : flags)
        arguments.push_back(flag.data());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
}

} // namespace

void shim_run(const ShimBenchmark *benchmarks, int count) {
    set_flags();
    for (const ShimBenchmark *b = benchmarks; b < benchmarks + count; b++) {
        auto body = [b](benchmark::State &state) {
            b->begin(b->context);
            while (state.KeepRunningBatch(1))
                state.SetIterationTime(b->iterate(b->context));
        };
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
        auto *registered = benchmark::RegisterBenchmark(b->name, body);
        registered->UseManualTime()->MinTime(b->min_seconds)->Repetitions(b->repetitions);
    }
    SilentReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
}
