#pragma once

#include "setup/settings.hpp"
#include "ui/model/undo.hpp"

namespace lucerna::ui {

/// The setup that the user edits, with its file and its history of edits. The view is no part of it.
class Document {
public:
    Document() = default;
    Document(Settings setup, std::filesystem::path file);

    const Settings& setup() const { return setup_; }
    /// For panels to edit in place.
    Settings& draft() { return setup_; }
    void replace(Settings setup);
    /// Makes the source one that stands where it is told, and puts it there. Returns its index.
    std::size_t move_source(std::size_t index, DVec3 position);

    /// Makes the edits so far one step of the history.
    void record() { history_.record(setup_); }
    const Undo<Settings>& history() const { return history_; }
    void undo();
    void redo() { setup_ = history_.redo(); }

    /// What was opened, or last saved.
    const std::filesystem::path& file() const { return file_; }
    /// Empty if the setup has no file of its own yet.
    std::filesystem::path setup_file() const;
    bool is_modified() const { return setup_ != saved_; }
    /// Throws InputError or Error.
    void save(const std::filesystem::path& file, const ViewSettings& view);

private:
    std::filesystem::path file_;
    Settings setup_, saved_;
    Undo<Settings> history_{{}};
};

}  // namespace lucerna::ui
