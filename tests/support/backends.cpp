#include "tests/support/backends.hpp"

namespace lucerna::test {
namespace {

/// The GPU if there is one, else the CPU.
Backend& best_backend() {
    static std::string reason;
    static const auto backend = make_backend(BackendChoice::automatic, 0, 0, reason);
    return *backend;
}

}  // namespace

std::vector<std::string> backend_names() {
    if (best_backend().is_cuda()) return {"cpu", "cuda"};
    return {"cpu"};
}

Backend& OnBackend::backend() {
    static const auto cpu = make_cpu_backend();
    return GetParam() == "cuda" ? best_backend() : *cpu;
}

}  // namespace lucerna::test
