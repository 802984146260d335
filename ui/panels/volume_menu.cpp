#include "ui/panels/volume_menu.hpp"

#include <set>

#include "ui/render/painter.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

/// By volume: whether people think of it as a copy of this one. Some files number a volume anew for each place.
std::vector<bool> copies_of(const Scene& scene, std::uint32_t volume) {
    const auto name = [&](std::uint32_t of) { return display_name(scene.detector().volumes[of].name); };
    const auto stem = [&](std::uint32_t of) { return name(of).substr(0, name(of).find_last_not_of("0123456789") + 1); };
    std::vector<bool> copies(scene.detector().volumes.size());
    for (std::uint32_t i = 0; i < copies.size(); ++i) {
        copies[i] = name(i) == name(volume) ||
                    (stem(i) == stem(volume) &&
                     length(scene.geometry().bounds(i).size() - scene.geometry().bounds(volume).size()) < 1e-6);
    }
    return copies;
}

std::vector<std::string> names_of_copies(const Scene& scene, std::uint32_t volume) {
    const std::vector<bool> copies = copies_of(scene, volume);
    std::set<std::string> names;
    for (std::size_t i = 0; i < copies.size(); ++i) {
        if (copies[i]) names.emplace(display_name(scene.detector().volumes[i].name));
    }
    return {names.begin(), names.end()};
}

/// A file may place the shells of a vessel beside it, and not within it. They are the sisters that closely surround it.
std::vector<std::vector<std::uint32_t>> walls_of(const Scene& scene, std::span<const std::uint32_t> path) {
    const Detector& detector = scene.detector();
    const auto box_of = [&](std::uint32_t i) {
        return scene.geometry().bounds(detector.placements[i].volume).transformed(detector.placements[i].pose);
    };
    const Bounds own = box_of(path.back());
    const double size = length(own.size());
    const Volume& mother = detector.volumes[view::volume_of(detector, path.first(path.size() - 1))];
    std::vector<std::vector<std::uint32_t>> walls;
    for (std::uint32_t i = mother.first_placement; i < mother.first_placement + mother.placement_count; ++i) {
        const Bounds box = box_of(i).padded(0.02 * size);
        if (i == path.back() || !box.contains(own.low) || !box.contains(own.high) || length(box.size()) > 2 * size)
            continue;
        walls.emplace_back(path.begin(), path.end()).back() = i;
    }
    return walls;
}

/// Finds the copy of a volume that is nearest to a given one.
class NextCopy {
public:
    NextCopy(const Scene& scene, std::span<const std::uint32_t> path)
        : scene_(scene),
          own_(path),
          from_(centre_of(scene_, path)),
          is_copy_(copies_of(scene, view::volume_of(scene.detector(), path))),
          holds_(is_copy_) {
        // Daughters come before their mothers.
        const Detector& detector = scene_.detector();
        for (std::uint32_t i = 0; i < holds_.size(); ++i) {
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
        if (is_copy_[index] && !std::ranges::equal(path_, own_)) {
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

    std::span<const std::uint32_t> own_;
    DVec3 from_;
    std::vector<bool> is_copy_, holds_;  ///< by volume
    std::vector<std::uint32_t> path_;
};

void isolate(Workbench& workbench, std::vector<std::string> names, std::span<const std::uint32_t> path) {
    workbench.view.isolated = std::move(names);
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
    const std::optional<DVec3> next = NextCopy(*workbench.scene(), path).centre;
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
    const std::uint32_t volume = view::volume_of(scene.detector(), path);
    std::vector<std::string>& hidden = workbench.view.hidden;
    const auto copy = [&] { return view::copy_name(scene.detector(), path); };
    if (menu_item("Hide this copy")) hidden.push_back(copy());
    if (const auto walls = walls_of(scene, path); !walls.empty() && menu_item("Hide it with the walls round it")) {
        hidden.push_back(copy());
        for (const std::vector<std::uint32_t>& wall : walls) hidden.push_back(view::copy_name(scene.detector(), wall));
    }
    if (menu_item("Hide all copies")) std::ranges::copy(names_of_copies(scene, volume), std::back_inserter(hidden));
    ImGui::Separator();
    const bool alone = menu_item("Isolate this copy");
    if (alone) isolate(workbench, {copy()}, path);
    if (menu_item("Isolate all copies")) isolate(workbench, names_of_copies(scene, volume), path);
    if (menu_item("Focus on it") || alone) focus_on(workbench, view::bounds_of(scene, path));
    ImGui::Separator();
    if (menu_item("Measure to the next copy")) measure_to_next(workbench, path);
    if (menu_item("Label it"))
        workbench.view.labels.push_back(
            {std::string(display_name(scene.detector().volumes[volume].name)), centre_of(scene, path)});
}

void end_volume_menu(Workbench& workbench) {
    if (!workbench.view.hidden.empty() || !workbench.view.isolated.empty()) {
        ImGui::Separator();
        if (menu_item("Show everything")) workbench.view.hidden = workbench.view.isolated = {};
    }
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace lucerna::ui
