#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>

#include "io/output_file.hpp"

namespace lucerna {

bool is_movie(const std::filesystem::path& file);

/// Passes frames to the ffmpeg program, which makes an MP4 of them. The file appears whole or not at all.
class Movie {
public:
    /// Throws Error if ffmpeg cannot be started.
    Movie(const std::filesystem::path& file, int width, int height);
    Movie(const Movie&) = delete;
    Movie& operator=(const Movie&) = delete;
    ~Movie();

    /// RGBA, from the top left. Both throw Error if ffmpeg fails.
    void add(std::span<const std::uint8_t> frame);
    void finish();

private:
    /// Returns whether ffmpeg ended well.
    bool wait();

    Draft draft_;
    pid_t ffmpeg_ = 0;
    int input_ = -1;
};

}  // namespace lucerna
