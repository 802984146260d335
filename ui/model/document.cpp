#include "ui/model/document.hpp"

#include <fstream>
#include <iterator>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/assets.hpp"
#include "io/output_file.hpp"
#include "ui/model/comments.hpp"

namespace lucerna::ui {

namespace {

auto scene_edits(auto& view) {
    return std::tie(view.volumes, view.hidden, view.isolated, view.cuts, view.rulers, view.labels);
}

Settings state_of(Settings setup, const ViewSettings& view) {
    scene_edits(setup.view) = scene_edits(view);
    return setup;
}

}  // namespace

bool is_setup_file(const std::filesystem::path& file) {
    return !is_example(file) && lower_case(file.extension().native()) == ".toml";
}

std::string text_on_disk(const std::filesystem::path& file) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return {};
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
}

Document::Document(Settings setup, std::filesystem::path file, std::string text)
    : file_(std::move(file)), text_(std::move(text)) {
    const ViewSettings view = setup.view;
    replace(std::move(setup));
    saved_ = setup_;
    history_ = Undo(state_of(setup_, view));
}

void Document::replace(Settings setup) {
    setup_ = std::move(setup);
    setup_.view = {};
}

std::size_t Document::move_source(std::size_t index, DVec3 position) {
    std::vector<LightSource>& sources = setup_.source.sources;
    if (sources.empty()) sources.emplace_back();
    index = min(index, sources.size() - 1);
    LightSource& source = sources[index];
    if (source.kind == LightSource::Kind::automatic) source.kind = LightSource::Kind::point;
    if (source.kind == LightSource::Kind::torch) {
        source.torch.centre = to_float(position);
    } else {
        source.position = position;
        source.distance = 0;
    }
    return index;
}

void Document::record(const ViewSettings& view) { history_.record(state_of(setup_, view)); }

void Document::undo(ViewSettings& view) {
    record(view);
    restore(history_.undo(), view);
}

void Document::restore(const Settings& state, ViewSettings& view) {
    replace(state);
    scene_edits(view) = scene_edits(state.view);
}

std::filesystem::path Document::setup_file() const { return is_setup_file(file_) ? file_ : std::filesystem::path(); }

bool Document::differs_on_disk() const {
    const std::string now = is_setup_file(file_) ? text_on_disk(file_) : "";
    return !now.empty() && now != text_;
}

void Document::save(const std::filesystem::path& file, const ViewSettings& view) {
    if (setup_.geometry.empty()) throw InputError("There is no setup to save: this event has no detector");
    Settings whole = setup_;
    whole.view = view;
    const std::string toml =
        with_comments_of(differs_on_disk() ? text_on_disk(file_) : text_, to_toml(whole, file.parent_path()));
    // A setup that could not be opened again must not replace one that can.
    parse_setup(toml, file);
    write_text_file(file, toml);
    file_ = file;
    text_ = toml;
    saved_ = setup_;
}

}  // namespace lucerna::ui
