#pragma once

#include "setup/settings.hpp"
#include "ui/model/undo.hpp"

namespace lucerna::ui {

bool is_setup_file(const std::filesystem::path& file);
/// Empty if the file cannot be read.
std::string text_on_disk(const std::filesystem::path& file);

/// The setup that the user edits, with its file and its history of edits. The view is no part of it, but its history
/// also has what was hidden, cut away, measured and labelled.
class Document {
public:
    Document() = default;
    /// `text` is what the file held when it was read, if it is a setup file.
    Document(Settings setup, std::filesystem::path file, std::string text);

    const Settings& setup() const { return setup_; }
    /// For panels to edit in place.
    Settings& draft() { return setup_; }
    void replace(Settings setup);
    /// Makes the source one that stands where it is told, and puts it there. Returns its index.
    std::size_t move_source(std::size_t index, DVec3 position);

    /// Makes the edits so far one step of the history.
    void record(const ViewSettings& view);
    const Undo<Settings>& history() const { return history_; }
    void undo(ViewSettings& view);
    void redo(ViewSettings& view) { restore(history_.redo(), view); }

    /// What was opened, or last saved.
    const std::filesystem::path& file() const { return file_; }
    /// Empty if the setup has no file of its own yet.
    std::filesystem::path setup_file() const;
    bool is_modified() const { return setup_ != saved_; }
    /// Whether another program has changed the setup's file since it was read or saved.
    bool differs_on_disk() const;
    /// Keeps the comments of the setup's file. Throws InputError or Error.
    void save(const std::filesystem::path& file, const ViewSettings& view);

private:
    void restore(const Settings& state, ViewSettings& view);

    std::filesystem::path file_;
    std::string text_;
    Settings setup_, saved_;
    Undo<Settings> history_{{}};
};

}  // namespace lucerna::ui
