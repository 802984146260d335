#include "ui/panels/volume_menu.hpp"

#include "ui/render/painter.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

/// Finds the copy of a volume, or of a namesake, that is nearest to a given one.
class NextCopy {
public:
    NextCopy(const LoadedScene& loaded, std::span<const std::uint32_t> path)
        : scene_(*loaded.scene()),
          namesakes_(loaded.default_view.namesakes),
          own_(path),
          from_(centre_of(scene_, path)),
          kind_(namesakes_[view::volume_of(scene_.detector(), path)]),
          holds_(namesakes_.size()) {
        // Daughters come before their mothers.
        const Detector& detector = scene_.detector();
        for (std::uint32_t i = 0; i < holds_.size(); ++i) {
            holds_[i] = namesakes_[i] == kind_;
            const Volume& volume = detector.volumes[i];
            for (std::uint32_t k = 0; k < volume.placement_count && !holds_[i]; ++k)
                holds_[i] = holds_[detector.placements[volume.first_placement + k].volume];
        }
        search(detector.world, {});
    }

    std::optional<DVec3> centre;

private:
    void search(std::uint32_t index, const Affine& pose) {  // NOLINT(misc-no-recursion): as deep as the tree
        const Bounds box = scene_.geometry().bounds(index).transformed(pose);
        const double nearest = centre ? length(*centre - from_) : HUGE_VAL;
        if (length(box.centre() - from_) - length(box.size()) / 2 >= nearest) return;
        if (namesakes_[index] == kind_ && !std::ranges::equal(path_, own_)) {
            if (const DVec3 here = centre_of(scene_, path_); length(here - from_) < nearest) centre = here;
            return;
        }
        const Volume& volume = scene_.detector().volumes[index];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            const Placement& daughter = scene_.detector().placements[i];
            if (!holds_[daughter.volume]) continue;
            path_.push_back(i);
            search(daughter.volume, pose * daughter.pose);
            path_.pop_back();
        }
    }

    const Scene& scene_;
    const std::vector<std::uint32_t>& namesakes_;
    std::span<const std::uint32_t> own_;
    DVec3 from_;
    std::uint32_t kind_;
    std::vector<bool> holds_;
    std::vector<std::uint32_t> path_;
};

void isolate(Workbench& workbench, const std::string& name, std::span<const std::uint32_t> path) {
    workbench.view.isolated = {name};
    // It is to be seen even if its mother was hidden.
    const Detector& detector = workbench.scene()->detector();
    std::erase_if(workbench.view.hidden, [&](const std::string& hidden) {
        const std::vector<std::uint32_t> words = view::visibility_words(detector, {.hidden = {hidden}});
        return !view::Visibility{{words.data(), words.size()}}.draws(path);
    });
    const std::uint32_t volume = view::volume_of(detector, path);
    if (opacity_of(workbench, volume) == 0 && detector.volumes[volume].placement_count == 0)
        set_opacity(workbench, volume, 0.2);
}

void measure_to_next(Workbench& workbench, std::span<const std::uint32_t> path) {
    const std::optional<DVec3> next = NextCopy(workbench.loaded(), path).centre;
    if (!next) return workbench.notify("There is no other copy of this volume", false);
    const DVec3 own = centre_of(*workbench.scene(), path);
    workbench.view.rulers.push_back({own, *next});
    Bounds both = view::bounds_of(*workbench.scene(), path);
    both.add({both.low + (*next - own), both.high + (*next - own)});
    focus_on(workbench, both);
}

}  // namespace

DVec3 centre_of(const Scene& scene, std::span<const std::uint32_t> path) {
    return view::pose_of(scene.detector(), path)
        .point(scene.geometry().bounds(view::volume_of(scene.detector(), path)).centre());
}

void draw_volume_menu(Workbench& workbench, std::span<const std::uint32_t> path) {
    if (path.empty()) return;
    const Scene& scene = *workbench.scene();
    const std::string name(display_name(scene.detector().volumes[view::volume_of(scene.detector(), path)].name));
    const auto copy = [&] { return view::copy_name(scene.detector(), path); };
    if (menu_item("Hide this copy")) workbench.view.hidden.push_back(copy());
    if (menu_item("Hide all copies")) workbench.view.hidden.push_back(name);
    ImGui::Separator();
    const bool alone = menu_item("Isolate this copy");
    if (alone) isolate(workbench, copy(), path);
    if (menu_item("Isolate all copies")) isolate(workbench, name, path);
    if (menu_item("Focus on it") || alone) focus_on(workbench, view::bounds_of(scene, path));
    ImGui::Separator();
    if (menu_item("Measure to the next copy")) measure_to_next(workbench, path);
    if (menu_item("Label it")) workbench.view.labels.push_back({name, centre_of(scene, path)});
}

void draw_show_all(Workbench& workbench) {
    if (workbench.view.hidden.empty() && workbench.view.isolated.empty()) return;
    ImGui::Separator();
    if (menu_item("Show everything")) workbench.view.hidden = workbench.view.isolated = {};
}

}  // namespace lucerna::ui
