// Two benchmarks of one name, whose time passes in another thread. Their counters have the names of
// the report's own fields, and their label is not UTF-8.
#include <benchmark/benchmark.h>
#include <thread>

template <int times> void ask(benchmark::State &state)
{
    for (auto _ : state)
        std::thread([] {
            std::this_thread::sleep_for(std::chrono::milliseconds(times * WAIT));
        }).join();
    for (const char *name : {"cpu_time", "real_time", "threads", "run_name"})
        state.counters[name] = 3;
    state.SetLabel("caf\xe9");
}

BENCHMARK(ask<1>)->Name("ask")->Iterations(1);
BENCHMARK(ask<2>)->Name("ask")->Iterations(1);
BENCHMARK_MAIN();
