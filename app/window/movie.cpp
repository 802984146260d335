#include "app/window/movie.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/output_guard.hpp"

namespace lucerna {

bool is_movie(const std::filesystem::path& file) { return lower_case(file.extension().native()) == ".mp4"; }

Movie::Movie(const std::filesystem::path& file, int width, int height) : draft_(file) {
    // Players want yuv420p, whose sides must be even.
    std::vector<std::string> words{"ffmpeg",
                                   "-loglevel",
                                   "error",
                                   "-y",
                                   "-f",
                                   "rawvideo",
                                   "-pixel_format",
                                   "rgba",
                                   "-video_size",
                                   fmt::format("{}x{}", width, height),
                                   "-framerate",
                                   "30",
                                   "-i",
                                   "-",
                                   "-vf",
                                   "crop=trunc(iw/2)*2:trunc(ih/2)*2,scale=out_color_matrix=bt709",
                                   "-colorspace",
                                   "bt709",
                                   "-pix_fmt",
                                   "yuv420p",
                                   "-b:v",
                                   std::to_string(10L * width * height),
                                   "-metadata",
                                   fmt::format("comment={}", kPictureMark),
                                   "-movflags",
                                   "+faststart",
                                   "-f",
                                   "mp4",
                                   "file:" + draft_.path().native()};
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

    // Unlike a pipe, a socket can be written without raising SIGPIPE if ffmpeg has ended.
    int ends[2] = {};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, &ends[0]) != 0)
        throw Error("{}: no more files can be opened", file.native());
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    const int failure = posix_spawnp(&ffmpeg_, "ffmpeg", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    input_ = ends[1];
    if (failure == 0) return;
    close(input_);
    throw Error(
        "{}: a movie needs the ffmpeg program, which is not on the PATH; install it, or name a folder to get numbered "
        "pictures",
        file.native());
}

Movie::~Movie() { wait(); }

bool Movie::wait() {
    if (input_ < 0) return false;
    close(std::exchange(input_, -1));
    int status = 0;
    while (waitpid(ffmpeg_, &status, 0) < 0) {
        if (errno != EINTR) return false;
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

void Movie::add(std::span<const std::uint8_t> frame) {
    while (!frame.empty()) {
        const ssize_t sent = send(input_, frame.data(), frame.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            throw Error("{}: ffmpeg stopped early; the terminal shows why", draft_.target().native());
        if (sent > 0) frame = frame.subspan(std::size_t(sent));
    }
}

void Movie::finish() {
    if (!wait()) throw Error("{}: ffmpeg failed; the terminal shows why", draft_.target().native());
    draft_.commit();
}

}  // namespace lucerna
