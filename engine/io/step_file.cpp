// A table of a particle's steps, as a Geant4 stepping action writes it.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/foreign_steps.hpp"
#include "io/hdf5.hpp"
#include "io/number_table.hpp"
#include "io/source_files.hpp"

namespace lucerna {
namespace {

using ColumnPlace = std::optional<std::size_t>;

constexpr std::string_view kColumnNames = "event,x0,y0,z0,t0,x1,y1,z1,t1,edep,beta,charge";

/// `Source` is a NumberTable or a ColumnTable, which is made from the arguments.
template <class Source>
class StepTable final : public StepReader {
public:
    template <class... Arguments>
    explicit StepTable(const Arguments&... arguments) : table_(arguments...) {
        if (table_.has_header()) {
            find_columns();
        } else if (table_.columns() == 12 || table_.columns() == 13) {
            event_ = 0;
            ends_ = {1, 2, 3, 4, 5, 6, 7, 8};
            energy_ = 9;
            beta_ = 10;
            charge_ = 11;
            if (table_.columns() == 13) photons_ = 12;
        } else {
            throw InputError("{}: {} columns and no header; give {} and perhaps photons, or name them in a first row",
                             table_.place(0), table_.columns(), kColumnNames);
        }
        for (std::size_t i = 0; i < ends_.size(); ++i)
            scales_[i] = i % 4 == 3 ? table_.factor_to(ends_[i], "ns") : table_.factor_to(ends_[i], "mm");
        to_mev_ = table_.factor_to(energy_, "MeV");
        if (length_) length_scale_ = table_.factor_to(*length_, "mm");
        if (kinetic_) kinetic_scale_ = table_.factor_to(*kinetic_, "MeV");
    }

    std::size_t rows() const override { return table_.rows(); }
    bool read_next_piece() override { return table_.read_next_piece(); }
    std::string place_of(std::size_t row) const override { return table_.place(row); }
    std::uint32_t event(std::size_t row) const override {
        return event_ ? std::uint32_t(whole(row, *event_, 0xffffffff, "the event number")) : 0;
    }

    ChargedStep step(std::size_t row) const override {
        const auto end = [&](std::size_t i) { return scales_[i] * table_.number(row, ends_[i]); };
        ChargedStep step{{end(0), end(1), end(2)},
                         {end(4), end(5), end(6)},
                         end(3),
                         end(7),
                         to_mev_ * table_.number(row, energy_),
                         beta_ ? speed(row, *beta_) : 0,
                         table_.number(row, charge_)};
        require(row, step.end_time >= step.start_time, "this step ends before it starts; check t0 and t1");
        require(row,
                max(max_abs(step.start), max_abs(step.end)) <= kLargestCoordinate &&
                    max(-step.start_time, step.end_time) < 1e30,
                "this step is beyond any world or time; units are mm and ns");
        require(row, step.energy_mev >= 0, "the deposited energy is negative");
        read_path(row, step);
        if (track_) step.track = std::uint32_t(whole(row, *track_, 0xffffffff, "the track number"));
        if (pdg_) step.pdg_code = std::int32_t(clamp(table_.number(row, *pdg_), -2e9, 2e9));
        step.photons = count(row, photons_);
        step.cerenkov_photons = count(row, cerenkov_);
        step.scintillation_photons = count(row, scintillation_);
        require(row, !step.photons || (!step.cerenkov_photons && !step.scintillation_photons),
                "give the photons of both kinds together, or of each, but not both ways");
        return step;
    }

    std::vector<std::string> unused_columns() const override {
        std::vector<ColumnPlace> used{event_,         energy_, beta_,       charge_,   pdg_,     photons_, cerenkov_,
                                      scintillation_, length_, start_beta_, end_beta_, kinetic_, track_};
        used.insert(used.end(), ends_.begin(), ends_.end());
        return table_.names_besides(used);
    }

    std::vector<std::string> notes() const override {
        if constexpr (std::is_same_v<Source, ColumnTable>) return table_.notes;
        return {};
    }

private:
    void require(std::size_t row, bool holds, std::string_view problem) const {
        if (!holds) throw InputError("{}: {}", table_.place(row), problem);
    }

    double speed(std::size_t row, std::size_t column) const {
        const double beta = table_.number(row, column);
        require(row, beta >= 0 && beta <= 1 + 1e-6, "beta must be from 0 to 1");
        return min(beta, 1.0);
    }

    /// The true path, the speeds and the kinetic energy, as far as the row gives them.
    void read_path(std::size_t row, ChargedStep& step) const {
        const auto has = [&](ColumnPlace column) { return column && !table_.is_empty(row, *column); };
        if (has(length_)) {
            step.true_path = length_scale_ * table_.number(row, *length_);
            const double rounding = 1e-4 * max(max_abs(step.start), 1.0);
            require(row, *step.true_path >= 0.5 * length(step.end - step.start) - rounding,
                    "this step's length is far less than the distance between its ends; check its unit");
        }
        if (has(kinetic_)) {
            step.kinetic_mev = kinetic_scale_ * table_.number(row, *kinetic_);
            require(row, *step.kinetic_mev >= 0, "the kinetic energy is negative");
        }
        if (!beta_ || (has(start_beta_) && has(end_beta_)))
            return step.set_speeds(speed(row, *start_beta_), speed(row, *end_beta_));
        infer_from_times(step);
    }

    std::size_t needed(std::initializer_list<std::string_view> names) const {
        if (const ColumnPlace column = table_.find(names)) return *column;
        throw InputError("{}: no column is named '{}'; the header needs {}", table_.name(), *names.begin(),
                         kColumnNames);
    }

    void find_columns() {
        const int first = !table_.find({"x0"}) && table_.find({"x2"}) ? 1 : 0;
        for (int i = 0; i < 8; ++i) {
            const std::string axis(1, "xyzt"[i % 4]), end = i < 4 ? "start" : "end", point = i < 4 ? "pre" : "post";
            ends_[i] =
                needed({axis + std::to_string(first + i / 4), end + axis, axis + end, point + axis, axis + point});
        }
        energy_ =
            needed({"edep", "edepmev", "deposit", "energydeposit", "depositedenergy", "de", "totalenergydeposit"});
        start_beta_ = table_.find({"beta0", "betastart", "startbeta", "prebeta", "betapre"});
        end_beta_ = table_.find({"beta1", "betaend", "endbeta", "postbeta", "betapost"});
        if (first == 1 && table_.find({"beta2"})) {
            start_beta_ = table_.find({"beta1"});
            end_beta_ = table_.find({"beta2"});
        }
        beta_ = start_beta_ && end_beta_ ? table_.find({"beta"}) : needed({"beta"});
        length_ = table_.find({"length", "steplength"});
        kinetic_ = table_.find({"ekin", "kineticenergy"});
        track_ = table_.find({"track", "trackid"});
        charge_ = needed({"charge", "q"});
        event_ = table_.find({"event", "eventid", "evt", "evtid", "eventnumber", "eventno", "evtno", "ievent", "ievt"});
        pdg_ = table_.find({"pdg", "pdgcode", "pdgid", "pdgencoding"});
        photons_ = table_.find({"photons", "nphotons", "numphotons", "photoncount"});
        cerenkov_ = table_.find({"cerenkovphotons", "cherenkovphotons"});
        scintillation_ = table_.find({"scintillationphotons"});
    }

    std::uint64_t whole(std::size_t row, std::size_t column, std::uint64_t most, std::string_view what) const {
        const double value = table_.number(row, column);
        if (value >= 0 && value <= double(most) && value == std::floor(value)) return std::uint64_t(value);
        throw InputError("{}: {} is {}; it must be a whole number from 0 to {}", table_.place(row), what, value, most);
    }

    std::optional<std::uint64_t> count(std::size_t row, ColumnPlace column) const {
        if (!column || table_.is_empty(row, *column)) return std::nullopt;
        return whole(row, *column, kMaxPhotons, "the photon count");
    }

    Source table_;
    std::array<std::size_t, 8> ends_{};  ///< x, y, z and t of the start, then of the end
    std::array<double, 8> scales_{};
    std::size_t energy_ = 0, charge_ = 0;
    ColumnPlace beta_, length_, start_beta_, end_beta_, kinetic_, track_;
    ColumnPlace event_, pdg_, photons_, cerenkov_, scintillation_;
    double to_mev_ = 1, length_scale_ = 1, kinetic_scale_ = 1;
};

}  // namespace

std::vector<std::filesystem::path> files_matching(const std::filesystem::path& pattern) {
    const std::string name = pattern.filename();
    std::error_code ignored;
    if (name.find_first_of("*?") == std::string::npos || std::filesystem::exists(pattern, ignored)) return {pattern};
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(pattern.parent_path(), ignored)) {
        if (matches_glob(name, entry.path().filename().native())) files.push_back(entry.path());
    }
    if (files.empty()) throw InputError("{}: no file has such a name", pattern.native());
    std::ranges::sort(files);
    return files;
}

std::unique_ptr<StepReader> open_steps(const std::filesystem::path& file) {
    if (is_hdf5(file)) return open_steps(read_foreign_steps(file));
    return std::make_unique<StepTable<NumberTable>>(file, NumberTable::UnitSuffix::split,
                                                    NumberTable::Reading::in_pieces);
}

std::unique_ptr<StepReader> open_steps(const ColumnTable& table) {
    return std::make_unique<StepTable<ColumnTable>>(table);
}

}  // namespace lucerna
