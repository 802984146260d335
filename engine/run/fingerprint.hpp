// Hashes of what decides a result. Stored maps hold them, so they must not change for the same physics.
#pragma once

#include "setup/settings.hpp"

namespace lucerna {

/// FNV-1a.
class Hash {
public:
    void add(std::string_view bytes);
    void add(const Properties& properties);
    void add(const FilterTable& filter);
    /// A source may be far larger than is worth reading in every shard, so a large one is sampled evenly.
    void add_file(const std::filesystem::path& file);

    std::string text() const;

private:
    std::uint64_t value_ = 0xcbf29ce484222325;
};

/// The materials and surfaces, and where they are.
void add_optics(Hash& hash, const Detector& detector);

/// Changes with anything that changes a result: the setup, what its files hold, and `more`. Where the files lie, the
/// view, the backend and the launch size do not count.
std::string fingerprint_of(Settings setup, const Scene& scene, std::string_view more = "");

/// The fingerprint in a stored shard or map. Format 1 may have another, and a +, before it.
std::string stored_fingerprint(const std::string& text);

}  // namespace lucerna
