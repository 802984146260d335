#include "app/doctor.hpp"

#include <dlfcn.h>
#include <epoxy/gl.h>
// It must come after epoxy.
#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/window/gl_frontend.hpp"
#include "app/window/interop.hpp"

namespace lucerna {
namespace {

#ifdef LUCERNA_CUDA
constexpr bool kBuiltWithCuda = true;
#else
constexpr bool kBuiltWithCuda = false;
#endif
#ifdef __clang__
constexpr const char* kCompiler = __VERSION__;
#else
constexpr const char* kCompiler = "GCC " __VERSION__;
#endif

/// CUDA 12.0, as the driver numbers it. Any driver for 12 runs a program built with a later 12.
constexpr int kMinDriver = 12'000;

/// What was found, and what to do if that falls short.
struct Diagnosis {
    std::string found, remedy;
};

Diagnosis examine_build() {
#ifdef LUCERNA_CUDA
    return {fmt::format("by {}, with {}", kCompiler, describe_cuda_build())};
#else
    return {fmt::format("by {}, without CUDA", kCompiler)};
#endif
}

/// The newest CUDA that the driver's library supports, or 0. It is asked directly, so a build without CUDA can tell.
int driver_cuda_version() {
    void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
    void* const ask = library != nullptr ? dlsym(library, "cuDriverGetVersion") : nullptr;
    int version = 0;
    return ask != nullptr && reinterpret_cast<int (*)(int*)>(ask)(&version) == 0 ? version : 0;
}

Diagnosis examine_driver() {
    std::string release;
    std::ifstream("/sys/module/nvidia/version") >> release;
    const int version = driver_cuda_version();
    if (version == 0 && release.empty())
        return {"none", "For an NVIDIA card, install its driver, 525 or later. No CUDA toolkit is needed."};
    const std::string name = release.empty() ? "NVIDIA" : "NVIDIA " + release;
    if (version == 0) {
        return {name + " is in the kernel, but libcuda.so.1 cannot be loaded",
                "Install the driver's libraries. Start a container with --gpus all (Docker) or --nv (Apptainer)."};
    }
    return {fmt::format("{}, for CUDA up to {}.{}", name, version / 1000, version % 1000 / 10),
            version < kMinDriver ? "It is too old: update it to 525 or later." : ""};
}

/// Leaves `gpu` empty if there is none to use.
Diagnosis examine_gpu(std::unique_ptr<Backend>& gpu) {
    try {
        std::unique_ptr<Backend> card = make_cuda_backend();
        Diagnosis diagnosis{fmt::format("{}, {} multiprocessors, {:.1f} GB free", card->device(), card->workers(),
                                        1e-9 * double(card->free_bytes()))};
        gpu = std::move(card);
        return diagnosis;
    } catch (const Error& error) {
        std::string remedy = "Everything runs on the CPU, more slowly.";
        if (kBuiltWithCuda && driver_cuda_version() >= kMinDriver) {
            const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
            remedy += visible != nullptr ? fmt::format(" Check CUDA_VISIBLE_DEVICES, which is '{}'.", visible)
                                         : " See whether nvidia-smi lists a card that is free.";
        }
        return {fmt::format("none: {}", error.what()), remedy};
    }
}

std::string gl_text(GLenum name) {
    const GLubyte* const text = glGetString(name);
    return text != nullptr ? reinterpret_cast<const char*>(text) : "unknown";
}

/// Of the current context.
Diagnosis examine_opengl() { return {fmt::format("OpenGL {} on {}", gl_text(GL_VERSION), gl_text(GL_RENDERER))}; }

/// Fills a buffer of the current context as the window does, and reads it back.
Diagnosis examine_interop(Backend* gpu) {
    if (gpu == nullptr) return {"none: it needs a GPU"};
    const std::vector<std::byte> sent(64, std::byte{0x5a});
    ui::SharedBuffers shared(interop_if(true), ui::current_driver(), report);
    ui::GlArray array(shared, ui::GlArray::Format::uint1);
    array.fill(*gpu, sent.size(), [&](void* memory) { gpu->fill(memory, int(sent[0]), sent.size()); });
    if (array.download(sent.size()) != sent) return {"test data came back changed", "Use 'lucerna view --no-interop'."};
    if (std::string_view(shared.route()) == "interop") return {"works: pictures stay on the GPU"};
    return {"none: pictures are copied through the host",
            "They look the same. To keep them on the GPU, run OpenGL on the NVIDIA card; on a laptop, set "
            "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia."};
}

/// Prints each line as soon as it is known, so that a driver that hangs or crashes shows by where the list stops.
class Examination {
public:
    explicit Examination(bool with_remedies) : with_remedies_(with_remedies) {}

    void computing() {
        report("lucerna " LUCERNA_VERSION);
        tell("Built", examine_build());
        tell("CPU", {make_cpu_backend()->device()});
        tell("Driver", examine_driver());
        std::unique_ptr<Backend> gpu;
        tell("GPU", examine_gpu(gpu));
    }

    void offscreen() {
        std::optional<EglContext> context;
        try {
            context.emplace();
        } catch (const Error& error) {
            tell("Screenshots", {fmt::format("none: {}", error.what()),
                                 "If it is installed, name its JSON file in __EGL_VENDOR_LIBRARY_FILENAMES. Only "
                                 "'view --screenshot' and '--benchmark-frames' need it."});
            return tell("  interop", {"none: it needs OpenGL"});
        }
        current_context("Screenshots");
    }

    void window() {
        if (const auto reason = why_no_window()) {
            return tell("Window", {"none: " + *reason,
                                   "It needs a desktop with OpenGL 3.3, or ssh -X. Without one, 'lucerna FILE' writes "
                                   "its results and a picture to lucerna-out/."});
        }
        // The hints that why_no_window() set still hold, so this one is hidden, and has the real window's OpenGL.
        if (GLFWwindow* const hidden = glfwCreateWindow(16, 16, "Lucerna", nullptr, nullptr)) {
            glfwMakeContextCurrent(hidden);
            current_context("Window");
        } else {
            tell("Window", {"none: the display refused a second window", "Close some windows, and try again."});
        }
        glfwTerminate();
    }

private:
    void current_context(std::string_view subject) {
        tell(subject, examine_opengl());
        std::unique_ptr<Backend> gpu;
        examine_gpu(gpu);
        tell("  interop", examine_interop(gpu.get()));
    }

    void tell(std::string_view subject, const Diagnosis& diagnosis) const {
        report(fmt::format("{:<13}{}", subject, diagnosis.found));
        if (with_remedies_ && !diagnosis.remedy.empty()) report(fmt::format("{:<13}-> {}", "", diagnosis.remedy));
    }

    bool with_remedies_;
};

/// CUDA's driver serves only the first kind of OpenGL context, EGL or GLX, that a process shows it. So each is tried
/// in a process of its own, as it is in use. This one must not have used CUDA or threads yet.
void in_own_process(const std::function<void()>& work) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0) return work();
    if (child == 0) {
        try {
            work();
        } catch (const std::exception& error) {
            report(fmt::format("{:<13}failed: {}", "", error.what()));
        }
        std::fflush(nullptr);
        _exit(0);
    }
    int status = 0;
    if (waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        report(fmt::format("{:<13}a driver crashed here, with signal {}", "", WTERMSIG(status)));
}

}  // namespace

void report_version() {
    Examination examination(false);
    examination.computing();
    examination.offscreen();
    report("'lucerna doctor' also tries the window, and says what to do about anything that is missing.");
}

void declare_doctor(Command& program) {
    Command command = program.subcommand(
        "doctor", "Look for the driver, GPU, OpenGL and interop, and say what to do about any that is missing",
        "lucerna doctor");
    command.action([] {
        Examination examination(true);
        in_own_process([&] { examination.computing(); });
        in_own_process([&] { examination.offscreen(); });
        in_own_process([&] { examination.window(); });
        return 0;
    });
}

}  // namespace lucerna
