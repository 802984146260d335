#include <fmt/format.h>

#include "core/text.hpp"
#include "setup/torch_file.hpp"
#include "source/particles.hpp"
#include "ui/panels/panels.hpp"

namespace lucerna::ui {
namespace {

using Kind = LightSource::Kind;

template <class Choice, std::size_t N>
void word_field(const char* label, Choice& value, const std::array<std::string_view, N>& words, std::string_view help,
                int first = 0) {
    form_label(label, help);
    int index = int(value) - first;
    combo(fmt::format("##{}", label).c_str(), index, words);
    value = Choice(index + first);
}

void float_field(const char* label, float& value, const char* unit, std::string_view help, Limits limits = {}) {
    double wide = std::stod(fmt::to_string(value));  // its shortest decimal form, rather than its binary tail
    if (number_field(label, wide, unit, help, limits)) value = float(wide);
}

void draw_torch(Torch& torch, double step) {
    word_field("Shape", torch.shape, kTorchShapeNames, "As in Opticks", 1);
    DVec3 centre = to_double(torch.centre), direction = to_double(torch.direction);
    if (vector_field("Centre (mm)", centre, "In world coordinates", step)) torch.centre = to_float(centre);
    if (vector_field("Direction", direction, "Of a disc, a line or a point", 0.01))
        torch.direction = to_float(direction);
    float_field("Radius", torch.radius, "mm", "Negative turns a sphere or a circle inward");
    float_field("Wavelength", torch.wavelength, "nm", "Of every photon", {1, 1e6, 1});
    float_field("Time", torch.time, "ns", "When the light is made");
    float_field("Zenith from", torch.zenith.x, "", "As a fraction of the whole range");
    float_field("Zenith to", torch.zenith.y, "", "As a fraction of the whole range");
    float_field("Azimuth from", torch.azimuth.x, "", "As a fraction of a turn");
    float_field("Azimuth to", torch.azimuth.y, "", "As a fraction of a turn");
}

void draw_place(Workbench& workbench, LightSource& source, double step) {
    const auto volumes = [&] { return volume_names(*workbench.scene()); };
    if (uses(source, "position"))
        vector_field("Position (mm)", source.position,
                     "In world coordinates. Its marker can be dragged in the picture.", step);
    if (uses(source, "direction")) vector_field("Direction", source.direction, "Of any length", 0.01);
    if (uses(source, "aim")) {
        form_label("Aim at", "A volume's name, or sensor:ID. The source then points at it.");
        name_combo("##aim", source.aim, [&] {
            std::vector<std::string> names = volumes();
            if (workbench.picked_sensor() != kNoSensor)
                names.insert(names.begin(),
                             fmt::format("sensor:{}", workbench.scene()->sensors()[workbench.picked_sensor()].id));
            names.insert(names.begin(), "");
            return names;
        });
    }
    if (uses(source, "distance"))
        number_field("Distance", source.distance, "mm", "In front of the target; 0 leaves the source at its position",
                     {0, 1e12, step, "stays put"});
    if (uses(source, "volume")) {
        form_label("Volume", "Light is made throughout its material, in every copy");
        name_combo("##volume", source.volume, volumes);
    }
    if (uses(source, "radius"))
        number_field("Radius", source.radius, "mm", "Of the beam, the disc or the ball", {0, 1e12, step});
    if (uses(source, "half_angle_deg"))
        number_field("Half angle", source.half_angle_deg, "°", "Of the cone", {0, 180, 0.2});
}

void draw_particle(LightSource& source, double step) {
    if (uses(source, "particle")) {
        form_label("Particle");
        // A deposit that names no particle is an electron's.
        const bool unnamed = source.kind == LightSource::Kind::deposit && source.particle == LightSource().particle;
        const std::string before = unnamed ? "e-" : source.particle;
        std::string chosen = before;
        name_combo("##particle", chosen, particle_names);
        if (chosen != before) source.particle = chosen;
    }
    if (uses(source, "momentum_mev"))
        number_field("Momentum", source.momentum_mev, "MeV/c", "At the start of the track", {0});
    if (uses(source, "length"))
        number_field("Length", source.length, "mm", "0 runs to the edge of the world, or until the particle stops",
                     {0, 1e12, step, "automatic"});
    if (uses(source, "dedx_mev_mm")) {
        double loss = source.dedx_mev_mm.value_or(0);
        if (number_field("dE/dx", loss, "MeV/mm", "0 takes 2 MeV cm²/g times the density of each material",
                         {.least = 0, .zero = "automatic"})) {
            source.dedx_mev_mm = loss > 0 ? std::optional(loss) : std::nullopt;
        }
    }
    if (uses(source, "energy_mev")) number_field("Energy", source.energy_mev, "MeV", "Deposited at the point", {0});
    if (uses(source, "yield_scale"))
        number_field("Yield scale", source.yield_scale, "×", "Multiplies the number of photons", {0});
    if (!uses(source, "cerenkov")) return;
    flag_field("Cerenkov", source.cerenkov, "Make Cerenkov light");
    same_line_if_room(em(7));
    flag_field("Scintillation", source.scintillation, "Make scintillation light");
}

void draw_light(LightSource& source) {
    if (!source.spectrum_wavelengths.empty() && uses(source, "spectrum")) {
        form_label("Spectrum", "From the setup file");
        if (ImGui::Button(fmt::format("Drop its {} points", source.spectrum_wavelengths.size()).c_str())) {
            source.spectrum_wavelengths.clear();
            source.spectrum_intensities.clear();
        }
    } else if (uses(source, "wavelength")) {
        bool single = source.wavelength > 0;
        if (choice_field("Spectrum", single, {"Of the medium", "One wavelength"},
                         "The scintillation spectrum of the medium at the source, or 420 nm if it has none")) {
            source.wavelength = single ? 420 : 0;
        }
        if (single) number_field("Wavelength", source.wavelength, "nm", "In vacuum", {1, 1e6, 1});
    }
    if (uses(source, "time")) number_field("Time", source.time, "ns", "When the light is made", {.step = 0.1});
    if (uses(source, "pulse")) word_field("Pulse", source.pulse, kPulseNames, "How the light is spread in time");
    if (uses(source, "pulse_width"))
        number_field("Width", source.pulse_width, "ns", "The deviation, the decay time or the length", {0});
    if (!uses(source, "polarisation")) return;
    bool polarised = source.polarisation.has_value();
    if (flag_field("Polarised", polarised, "Otherwise each photon's polarisation is random")) {
        source.polarisation =
            polarised ? std::optional(perpendicular(max_abs(source.direction) > 0 ? source.direction : DVec3{0, 0, 1}))
                      : std::nullopt;
    }
    if (source.polarisation)
        vector_field("Electric field", *source.polarisation, "Its part across each photon's direction is used", 0.01);
}

/// So that a source works as soon as it has another kind.
void suit_kind(const Workbench& workbench, LightSource& source, Kind before, DVec3 place) {
    if (before == Kind::automatic || before == Kind::torch) source.position = place;
    if (source.kind == Kind::torch) source.torch.centre = to_float(place);
    const double size = decade_of(length(workbench.loaded().default_view.focus.size()) / 20 + 1e-3);
    if (uses(source, "radius") && source.radius == 0) source.radius = size;
    const auto path = view::path_at(*workbench.scene(), place);
    if (source.kind == Kind::volume && source.volume.empty() && path) {
        source.volume = display_name(
            workbench.scene()->detector().volumes[view::volume_of(workbench.scene()->detector(), *path)].name);
    }
}

void draw_source(Workbench& workbench, LightSource& source) {
    const double step = decade_of(length(workbench.loaded().default_view.focus.size()) / 400 + 1e-6);
    const Kind before = source.kind;
    word_field("Kind", source.kind, kSourceKindNames, "auto is a point in the medium that the sensors face");
    if (source.kind != before) {
        DVec3 place = source.position;
        for (const SourceSpot& spot : workbench.spots())
            place = spot.source == workbench.current_source ? spot.position : place;
        suit_kind(workbench, source, before, place);
    }
    if (uses(source, "count"))
        count_field("Photons", source.count, "", "Click and type, such as 1e7", {0, double(kMaxPhotons)});
    if (source.kind == Kind::torch) {
        draw_torch(source.torch, step);
    } else {
        draw_place(workbench, source, step);
        draw_particle(source, step);
        draw_light(source);
    }
    for (const Problem& problem : validate(source)) wrapped(fmt::format("{} {}", problem.key, problem.text), kFailure);
}

void draw_add_menu(Workbench& workbench) {
    SourceSettings& settings = workbench.document.draft().source;
    if (ImGui::MenuItem("Another source")) {
        if (settings.sources.empty() && !settings.file) settings.sources.push_back({.kind = Kind::automatic});
        settings.file.reset();
        const Bounds& focus = workbench.loaded().default_view.focus;
        settings.sources.push_back({.position = focus.centre()});
        workbench.current_source = settings.sources.size() - 1;
    }
    ImGui::Separator();
    const auto from_file = [&](const char* title, SourceFile::Kind kind, std::vector<std::string> extensions) {
        if (!ImGui::MenuItem(title)) return;
        workbench.choose_file({FileRequest::Kind::open, title, std::move(extensions), "",
                               [&workbench, kind](const std::filesystem::path& file) {
                                   workbench.document.draft().source = {{}, SourceFile{kind, file}};
                               }});
    };
    from_file("Photons from a file…", SourceFile::Kind::photons, {".npy", ".csv", ".txt"});
    from_file("Gensteps from a file…", SourceFile::Kind::gensteps, {".npy"});
    from_file("A particle's steps from a file…", SourceFile::Kind::steps, {".csv"});
    if (ImGui::MenuItem("A torch in eic-opticks' JSON…")) {
        workbench.choose_file(
            {FileRequest::Kind::open, "Torch", {".json"}, "", [&workbench](const std::filesystem::path& file) {
                 workbench.document.draft().source = {{read_torch(file)}, {}};
             }});
    }
}

void draw_list(Workbench& workbench) {
    SourceSettings& settings = workbench.document.draft().source;
    std::vector<std::string> names;
    if (settings.file) names.push_back(settings.file->path.filename().native());
    for (const LightSource& source : settings.sources)
        names.push_back(source.name.empty() ? fmt::format("Source {}", names.size() + 1) : source.name);
    if (names.empty()) names.emplace_back("Chosen for you");
    int index = int(min(workbench.current_source, names.size() - 1));
    ImGui::SetNextItemWidth(-2 * (ImGui::GetFrameHeight() + ImGui::GetStyle().ItemSpacing.x));
    combo("##sources", index, names);
    workbench.current_source = index;

    ImGui::SameLine();
    if (ImGui::Button("+", {ImGui::GetFrameHeight(), 0})) ImGui::OpenPopup("add");
    tip("Add a source, or take the light from a file");
    if (ImGui::BeginPopup("add")) {
        draw_add_menu(workbench);
        ImGui::EndPopup();
    }
    ImGui::SameLine();
    ImGui::BeginDisabled(settings.sources.empty() && !settings.file);
    if (icon_button("remove source", Icon::close, "Remove this source")) {
        if (!settings.sources.empty()) settings.sources.erase(settings.sources.begin() + index);
        settings.file.reset();
    }
    ImGui::EndDisabled();
}

/// The indented ones, which tell of each material on a track, are folded away.
void draw_run_notes(const std::vector<std::string>& notes) {
    const SmallType small;
    const auto is_detail = [&](std::size_t i) { return notes[i].starts_with(' '); };
    bool unfolded = false;
    for (std::size_t i = 0; i < notes.size(); ++i) {
        if (is_detail(i) && (i == 0 || !is_detail(i - 1))) {
            ImGui::PushID(int(i));
            unfolded = ImGui::TreeNodeEx("Details", ImGuiTreeNodeFlags_NoTreePushOnOpen);
            landmark("source details");
            ImGui::PopID();
        }
        if (unfolded || !is_detail(i)) wrapped(trim(notes[i]), kMuted);
    }
}

}  // namespace

void draw_sources(Workbench& workbench) {
    draw_list(workbench);
    SourceSettings& settings = workbench.document.draft().source;
    if (settings.file) {
        wrapped(settings.file->path.native(), kMuted);
    } else if (settings.sources.empty()) {
        const LightSource automatic{.kind = Kind::automatic};
        LightSource edited = automatic;
        draw_source(workbench, edited);
        if (edited != automatic) settings.sources.push_back(edited);
    } else {
        workbench.current_source = min(workbench.current_source, settings.sources.size() - 1);
        draw_source(workbench, settings.sources[workbench.current_source]);
    }
    if (workbench.shown().sample()) draw_run_notes(workbench.shown().sample()->notes);
}

}  // namespace lucerna::ui
