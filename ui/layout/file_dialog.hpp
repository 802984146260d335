#pragma once

#include <optional>

#include "ui/tabs/tab.hpp"

namespace lucerna::ui {

/// Chooses a file or a folder, by browsing or by typing its path.
class FileDialog {
public:
    /// It starts in `folder` the first time, and then where it was left.
    void open(FileRequest request, const std::filesystem::path& folder);
    bool is_open() const { return request_.has_value(); }
    /// Calls the request's `chosen`, and lets what that throws pass.
    void draw();

private:
    struct Entry {
        std::string name;
        bool is_folder, is_event;
    };

    void enter(const std::filesystem::path& folder);
    bool saves() const;
    /// What was chosen, if that settles it.
    std::optional<std::filesystem::path> accept();
    std::optional<std::filesystem::path> draw_entries();
    std::optional<std::filesystem::path> draw_contents();

    std::optional<FileRequest> request_;
    std::filesystem::path folder_;
    std::vector<Entry> entries_;
    std::string name_, problem_;
    std::filesystem::path to_replace_;  ///< that the user has been asked about
    bool focus_ = false;
};

}  // namespace lucerna::ui
