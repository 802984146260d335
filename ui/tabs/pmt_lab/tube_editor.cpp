#include "ui/tabs/pmt_lab/tube_editor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/lab_table.hpp"
#include "io/output_file.hpp"
#include "setup/tubes.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

void ask_for_curve(Host& host, const std::string& what, LabAxis axis, LabQuantity quantity,
                   const std::function<void(PmtCurve)>& take) {
    host.choose_file({FileRequest::Kind::open,
                      "A table of " + what,
                      {".csv", ".txt", ".tsv", ".dat"},
                      "",
                      [=](const std::filesystem::path& file) { take(read_lab_curve(file, axis, quantity)); }});
}

/// A constant to drag, or a table to load in its place.
void draw_index(Host& host, PmtCategory& tube, std::size_t layer, LabQuantity quantity) {
    const char* const name = quantity == LabQuantity::n ? "n" : "k";
    PmtCurve PmtLayer::* const member = quantity == LabQuantity::n ? &PmtLayer::n : &PmtLayer::k;
    PmtCurve& curve = tube.layers[layer].*member;
    ImGui::PushID(name);
    form_label(name);
    ImGui::SetNextItemWidth(-em(4.4f));
    if (curve.x.empty()) {
        number_box("##constant", curve.y.at(0), "", {limits_of(quantity).least, limits_of(quantity).most, 0.002});
    } else {
        text(fmt::format("{} points", curve.x.size()));
    }
    ImGui::SameLine();
    if (toggle_button("Load…", false, "A table against wavelength or energy")) {
        ask_for_curve(host, fmt::format("{} of {}", name, tube.layers[layer].name), LabAxis::energy_ev, quantity,
                      [&tube, layer, member](PmtCurve read) { tube.layers.at(layer).*member = std::move(read); });
    }
    landmark(fmt::format("load {} of {}", name, tube.layers[layer].name));
    ImGui::PopID();
}

void draw_layers(Host& host, PmtCategory& tube) {
    std::vector<PmtLayer>& layers = tube.layers;
    text("Glass", kAccent);
    draw_index(host, tube, 0, LabQuantity::n);
    for (std::size_t i = 1; i + 1 < layers.size(); ++i) {
        ImGui::PushID(int(i));
        ImGui::AlignTextToFramePadding();
        text(layers[i].name, kAccent);
        ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::GetFrameHeight());
        ImGui::BeginDisabled(layers.size() <= 3);
        const bool removed = icon_button("remove film", Icon::close, "Remove this film; a tube needs one");
        ImGui::EndDisabled();
        draw_index(host, tube, i, LabQuantity::n);
        draw_index(host, tube, i, LabQuantity::k);
        ImGui::PopID();
        if (removed) layers.erase(layers.begin() + std::ptrdiff_t(i));
    }
    if (!toggle_button("Add a film", false, "A clear one, next to the glass")) return;
    PmtLayer film{"film1", PmtCurve::constant(2), PmtCurve::constant(0), 10};
    for (int i = 2; std::ranges::count(layers, film.name, &PmtLayer::name) > 0; ++i)
        film.name = fmt::format("film{}", i);
    layers.insert(layers.begin() + 1, film);
}

void draw_tube_file(Host& host, PmtCategory& tube) {
    if (toggle_button("Save tube…", false, R"(As a file that a setup names with tube = "FILE.toml")")) {
        host.choose_file({FileRequest::Kind::save,
                          "Save the tube",
                          {".toml"},
                          tube.name + ".toml",
                          [&host, tube](const std::filesystem::path& file) {
                              write_text_file(file, to_toml(tube));
                              host.notify("Wrote " + file.native(), false);
                          }});
    }
    same_line_if_room(em(6));
    if (toggle_button("Open tube…", false, "One that was saved"))
        host.choose_file(
            {FileRequest::Kind::open, "Open a tube", {".toml"}, "", [&tube](const std::filesystem::path& file) {
                 tube = read_tube(file);
             }});
}

}  // namespace

void draw_tube_editor(Host& host, PmtCategory& tube) {
    if (std::string name = tube.name;
        text_field("Name", name, "", "Under another name it is another tube") && !name.empty())
        tube.name = name;
    text_field("Note", tube.note, "Where its values come from", "It is saved with the tube");
    if (toggle_button("Load QE…", false, "A table against wavelength or energy"))
        ask_for_curve(host, "quantum efficiency", LabAxis::energy_ev, LabQuantity::qe,
                      [&tube](PmtCurve read) { tube.qe = std::move(read); });
    if (!tube.is_small()) {
        same_line_if_room(em(6));
        if (toggle_button("Load CE…", false, "A table against the polar angle of the hit")) {
            ask_for_curve(host, "collection efficiency", LabAxis::degrees, LabQuantity::ce, [&tube](PmtCurve read) {
                tube.ce_theta = std::move(read);
                tube.ce_cos = {};
            });
        }
        choice_field("QE is of", tube.measured, {"light at the cathode", "a beam in air"},
                     "A data sheet's is of a beam in air");
        draw_layers(host, tube);
    }
    draw_tube_file(host, tube);
}

}  // namespace lucerna::ui
