#include "core/backend.hpp"

#include "core/error.hpp"

namespace lucerna {

#ifndef LUCERNA_CUDA
std::unique_ptr<Backend> make_cuda_backend() {
    throw Error("this program was built without CUDA; build it with -DLUCERNA_CUDA=ON to use a GPU");
}
#endif

std::unique_ptr<Backend> make_backend(BackendChoice choice, int threads, std::string& fallback_reason) {
    if (choice == BackendChoice::cuda) return make_cuda_backend();
    if (choice == BackendChoice::automatic) {
        try {
            return make_cuda_backend();
        } catch (const Error& error) {
            fallback_reason = error.what();
        }
    }
    return make_cpu_backend(threads);
}

}  // namespace lucerna
