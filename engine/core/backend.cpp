#include "core/backend.hpp"

#include "core/error.hpp"

namespace lucerna {

#ifndef LUCERNA_CUDA
int cuda_device_count() { return 0; }

std::unique_ptr<Backend> make_cuda_backend(int /*device*/) {
    throw Error("this program was built without CUDA; build it with -DLUCERNA_CUDA=ON to use a GPU");
}
#endif

std::unique_ptr<Backend> make_backend(BackendChoice choice, int threads, int device, std::string& fallback_reason) {
    if (choice == BackendChoice::cuda) return make_cuda_backend(device);
    if (choice == BackendChoice::automatic) {
        try {
            return make_cuda_backend(device);
        } catch (const InputError&) {
            throw;
        } catch (const Error& error) {
            fallback_reason = error.what();
        }
    }
    return make_cpu_backend(threads);
}

}  // namespace lucerna
