// The two tables of fractions of the photons: the loss budget, and the histories.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "io/csv.hpp"
#include "io/tally_tables.hpp"
#include "ui/panels/panels.hpp"
#include "view/palette.hpp"

namespace lucerna::ui {
namespace {

using view::Filter;

constexpr ImGuiTableFlags kTableFlags = ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg | ImGuiTableFlags_PadOuterX;

struct Line {
    std::string label;
    std::uint64_t count;
    double chosen;  ///< of them, that the filter leaves
    ImU32 colour;
    bool indented;
    std::optional<std::uint64_t> pinned;  ///< the count in the pin that results are held against
};

/// A table of fractions of the photons, whose rows can be chosen.
class FractionTable {
public:
    FractionTable(const Workbench& workbench, const char* title)
        : total_(double(max<std::uint64_t>(workbench.tallies()->photons, 1))),
          filtered_(workbench.shown().is_filtered()),
          pin_(workbench.reference()),
          open_(ImGui::BeginTable(title, 3 + int(filtered_) + int(pin_ != nullptr), kTableFlags)) {
        if (!open_) return;
        ImGui::TableSetupScrollFreeze(0, 1);
        ImGui::TableSetupColumn(title, ImGuiTableColumnFlags_WidthStretch);
        ImGui::TableSetupColumn("Photons", ImGuiTableColumnFlags_WidthFixed, em(6));
        if (filtered_) ImGui::TableSetupColumn("Chosen", ImGuiTableColumnFlags_WidthFixed, em(4));
        ImGui::TableSetupColumn("Share (%)", ImGuiTableColumnFlags_WidthFixed, em(7.4f));
        if (pin_ != nullptr)
            ImGui::TableSetupColumn(("From " + pin_->name).c_str(), ImGuiTableColumnFlags_WidthFixed, em(7.4f));
        ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
        for (int column = 0; column < ImGui::TableGetColumnCount(); ++column) {
            ImGui::TableNextColumn();
            column == 0 ? text(title, kMuted) : right_aligned(ImGui::TableGetColumnName(), kMuted);
        }
    }
    FractionTable(const FractionTable&) = delete;
    FractionTable& operator=(const FractionTable&) = delete;
    ~FractionTable() {
        if (open_) ImGui::EndTable();
    }

    explicit operator bool() const { return open_; }

    /// Returns whether it was clicked.
    bool row(int index, const Line& line, bool chosen) const {
        const double fraction = double(line.count) / total_, error = std::sqrt(fraction * (1 - fraction) / total_);
        ImGui::TableNextColumn();
        ImGui::PushID(index);
        const ImVec2 low = ImGui::GetCursorScreenPos();
        const float width = ImGui::GetContentRegionAvail().x;
        ImGui::GetWindowDrawList()->AddRectFilled(low, low + ImVec2(max(em(0.12f), float(fraction) * width), em()),
                                                  ImGui::GetColorU32(line.colour, line.indented ? 0.2f : 0.4f),
                                                  em(0.1f));
        const bool clicked =
            choosable((line.indented ? "      " : "  ") + line.label, chosen, ImGuiSelectableFlags_SpanAllColumns);
        if (ImGui::IsItemVisible()) landmark("row " + line.label);
        ImGui::PopID();
        ImGui::TableNextColumn();
        const ImU32 colour = line.indented ? kMuted : 0;
        right_aligned(line.count < 10'000'000'000 ? grouped(line.count) : rounded(double(line.count)), colour);
        if (filtered_) {
            ImGui::TableNextColumn();
            right_aligned(line.chosen > 0 ? rounded(line.chosen) : "", kAccent);
        }
        ImGui::TableNextColumn();
        const int decimals = error > 0 ? clamp(int(std::ceil(-std::log10(100 * error))), 1, 5) : 1;
        right_aligned(fmt::format("{:.{}f} ± {:.{}f}", 100 * fraction, decimals, 100 * error, decimals), colour);
        if (pin_ != nullptr) ImGui::TableNextColumn();
        if (pin_ != nullptr && line.pinned) {
            const Change change =
                change_in_share(line.count, std::uint64_t(total_), *line.pinned, pin_->tallies.photons);
            right_aligned(change.text(""), change.is_significant() ? kWarning : kMuted);
        }
        return clicked;
    }

private:
    double total_;
    bool filtered_;
    const Pin* pin_;
    bool open_;
};

struct Loss {
    Line line;
    Fate fate;
    std::uint32_t volume = kNone, surface = kNone;
};

/// Leaves at most `most` of the rows from `first` on. The last then stands for all that were dropped, unless it would
/// be the only one.
void fold(std::vector<Loss>& rows, std::size_t first, std::size_t most) {
    if (rows.size() <= first + most) return;
    if (most < 2) return rows.resize(first);
    Loss others{{fmt::format("{} other places", rows.size() - first - most + 1), 0, 0, rows.back().line.colour, true},
                rows.back().fate};
    for (; rows.size() >= first + most; rows.pop_back()) {
        others.line.count += rows.back().line.count;
        others.line.chosen += rows.back().line.chosen;
        others.line.pinned = others.line.pinned.value_or(0) + rows.back().line.pinned.value_or(0);
    }
    rows.push_back(others);
}

/// Each fate, and then its parts, which sum to it. The parts are folded so that every fate is among the first `room`
/// rows, but a fate that is chosen lists them all.
std::vector<Loss> losses(const Workbench& workbench, bool by_surface, std::size_t room) {
    const Tallies &all = *workbench.tallies(), &chosen = workbench.shown().chosen().tallies;
    const double weight = workbench.shown().chosen().weight;
    const Detector& detector = workbench.scene()->detector();
    const auto places = [&](const Tallies& of) -> const std::vector<FateCounts>& {
        return by_surface ? of.details.by_surface : of.details.by_volume;
    };
    std::vector<Loss> rows;
    const Pin none;
    const Pin& pin = workbench.reference() != nullptr ? *workbench.reference() : none;
    const auto occurs = [&](int fate) { return all.fates[fate] + pin.tallies.fates[fate] > 0; };
    auto fates_left = std::size_t(std::ranges::count_if(std::views::iota(0, kFateCount), occurs));
    for (int index = 0; index < kFateCount; ++index) {
        if (!occurs(index)) continue;
        --fates_left;
        const auto fate = Fate(index);
        const ImU32 colour = view::pack_colour(view::fate_colour(fate));
        rows.push_back({{fate_text(fate), all.fates[index], weight * double(chosen.fates[index]), colour, false,
                         pin.tallies.fates[index]},
                        fate});
        if (!workbench.shown().sample()->input) continue;  // files do not say where a photon ended

        const std::size_t first = rows.size();
        Line rest = rows.back().line;
        for (std::uint32_t place = 0; place < places(all).size(); ++place) {
            const Line line{"", places(all)[place][index], weight * double(places(chosen)[place][index]), colour, true};
            if (line.count == 0) continue;
            rows.push_back({line, fate, by_surface ? kNone : place, by_surface ? place : kNone});
            const std::string name(
                display_name(by_surface ? detector.surfaces[place].name : detector.volumes[place].name));
            rows.back().line.label = (by_surface ? "on " : "in ") + name;
            const std::map<std::string, FateCounts>& pinned = by_surface ? pin.surfaces : pin.volumes;
            rows.back().line.pinned = pinned.contains(name) ? pinned.at(name)[index] : 0;
            rest.count -= line.count;
            rest.chosen -= line.chosen;
            *rest.pinned -= min(*rest.pinned, *rows.back().line.pinned);
        }
        if (rest.count > 0 && (rows.size() > first || fate == Fate::surface_absorbed)) {
            rows.push_back({{"on no optical surface", rest.count, std::round(rest.chosen), colour, true, rest.pinned},
                            fate,
                            kNone,
                            Filter::kBare});
        }
        std::stable_sort(rows.begin() + std::ptrdiff_t(first), rows.end(),
                         [](const Loss& a, const Loss& b) { return a.line.count > b.line.count; });
        const std::size_t spare = room - min(room, first + fates_left);
        if (workbench.shown().filter().fate != std::uint32_t(index))
            fold(rows, first, fates_left > 0 ? spare / (fates_left + 1) : max<std::size_t>(spare, 3));
    }
    return rows;
}

void draw_total(const Workbench& workbench) {
    ImGui::AlignTextToFramePadding();
    const std::uint32_t events = workbench.shown().sample()->events;
    const Tallies& tallies = *workbench.tallies();
    right_aligned(
        fmt::format(
            "{} photons{} = 100%{}", grouped(tallies.photons), events > 1 ? fmt::format(" in {} events", events) : "",
            tallies.secondaries > 0
                ? fmt::format("; shifters add {:.3g}%", 100 * double(tallies.secondaries) / double(tallies.photons))
                : ""),
        kMuted);
}

}  // namespace

void draw_loss_budget(Workbench& workbench) {
    if (workbench.tallies() == nullptr) return placeholder("Run an event to see where its light went");
    if (!workbench.shown().sample()->has_totals)
        return placeholder("This folder holds only hits, so it does not tell where the other photons went");
    bool* const by_surface = ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("by surface"));
    const bool surfaces = *by_surface;
    if (toggle_button("By volume", !surfaces, "Divide each fate by the volume where the photon ended"))
        *by_surface = false;
    ImGui::SameLine(0, em(0.2f));
    if (toggle_button("By surface", surfaces, "Divide each fate by the optical surface that ended the photon"))
        *by_surface = true;
    ImGui::SameLine();
    if (ImGui::Button("Save…")) {
        std::string csv = "fate,place,photons\n";
        for (const Loss& row : losses(workbench, surfaces, SIZE_MAX))
            csv += fmt::format("{},{},{}\n", name_of(row.fate), row.line.indented ? csv_text(row.line.label) : "all",
                               row.line.count);
        save_csv(workbench, "losses", csv);
    }
    ImGui::SameLine();
    draw_total(workbench);

    const float row_height = em() + 2 * ImGui::GetStyle().CellPadding.y;
    const std::vector<Loss> rows =
        losses(workbench, surfaces, std::size_t(max(0.0f, ImGui::GetContentRegionAvail().y / row_height - 1)));
    const FractionTable table(workbench, "Fate");
    for (int i = 0; table && i < int(rows.size()); ++i) {
        Filter filter = workbench.shown().filter();
        const auto wanted = std::tuple(std::uint32_t(rows[i].fate), rows[i].volume, rows[i].surface);
        auto current = std::tie(filter.fate, filter.volume, filter.surface);
        if (!table.row(i, rows[i].line, current == wanted)) continue;
        current = current == wanted ? std::tuple(kNone, kNone, kNone) : wanted;
        workbench.set_filter(filter);
    }
}

void draw_histories(Workbench& workbench) {
    if (workbench.tallies() == nullptr) return placeholder("Run an event to see what happened to its photons");
    const Shown& shown = workbench.shown();
    const std::vector<HistoryCount>& rows = shown.histories();
    if (ImGui::Button("Save…")) save_csv(workbench, "histories", histories_csv(rows));
    landmark("save histories");
    ImGui::SameLine();
    text("Flags", kAccent);
    tip("Born:  CK Cerenkov · SI scintillation · TO source\nIn the bulk:  SC scattered · RE re-emitted · AB absorbed\n"
        "At a boundary:  BT transmitted · BR reflected\nOn a surface:  SR mirrored · DR diffused · SA absorbed · SD "
        "detected\n"
        "On a PMT:  EC collected · EX not collected\nMI left the world · NA lost");
    ImGui::SameLine();
    draw_total(workbench);

    const FractionTable table(workbench, "History");
    if (!table) return;
    const Details& chosen = shown.chosen().tallies.details;
    ImGuiListClipper clipper;
    clipper.Begin(int(rows.size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const HistoryCount& row = rows[i];
            Line line{row.label().empty() ? "not saved" : row.label(), row.count,
                      double(chosen.count_of(row.history)) * shown.chosen().weight,
                      view::pack_colour(view::category_colour(i)), false};
            if (const Pin* const pin = workbench.reference()) line.pinned = pin->tallies.details.count_of(row.history);
            Filter filter = shown.filter();
            if (!table.row(i, line, filter.history == row.history.key)) continue;
            filter.history = filter.history == row.history.key ? Filter::kAnyHistory : row.history.key;
            workbench.set_filter(filter);
        }
    }
}

}  // namespace lucerna::ui
