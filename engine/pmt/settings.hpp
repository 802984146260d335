// A PMT model as a setup describes it: kinds of tube, which id is of which kind, and where the model acts.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/math.hpp"

namespace lucerna {

/// Linear between its points, and constant beyond them.
struct PmtCurve {
    std::vector<double> x;  ///< ascending: eV, or degrees or a cosine for a collection efficiency
    std::vector<double> y;  ///< with no `x`, one constant; or nothing, if the curve is not given

    static PmtCurve constant(double value) { return {{}, {value}}; }
    bool empty() const { return y.empty(); }
    double at(double where) const;
    bool operator==(const PmtCurve&) const = default;
};

/// Far beyond any light's coherence. In nm.
inline constexpr double kThickestFilm = 1e6;

struct PmtLayer {
    std::string name;
    PmtCurve n = PmtCurve::constant(1), k = PmtCurve::constant(0);
    double thickness = 0;  ///< nm; 0 for the glass and the vacuum

    bool operator==(const PmtLayer&) const = default;
};

/// The ids first, first + step, ... up to last.
struct IdRange {
    std::uint32_t first = 0, last = 0, step = 1;

    bool holds(std::uint32_t id) const { return id >= first && id <= last && (id - first) % step == 0; }
    bool operator==(const IdRange&) const = default;
};

/// A kind of tube.
struct PmtCategory {
    /// What its QE is a fraction of.
    enum class Measured {
        at_cathode,  ///< the light that reaches the films through the glass, as in Opticks
        in_air,      ///< a beam that falls on the whole tube in air, before the glass reflects and absorbs some
    };

    std::string name;
    std::string tube;  ///< the built-in tube that it starts from, if any
    std::string note;  ///< where its values come from

    std::vector<PmtLayer> layers;  ///< the glass, the films and the vacuum; none for a small tube, which has only a QE
    PmtCurve qe;
    Measured measured = Measured::at_cathode;
    PmtCurve ce_theta, ce_cos;  ///< against the polar angle of the hit. Either stands in for the other; neither gives 1

    std::vector<IdRange> ids;
    double qe_scale = 1;
    double qe_spread = 0;  ///< the deviation of a Gaussian factor on each tube's scale, which its id fixes

    bool is_small() const { return layers.empty(); }
    PmtCurve ce_by_angle() const;
    PmtCurve ce_by_cosine() const;
    bool operator==(const PmtCategory&) const = default;
};

/// One PMT.
struct PmtEntry {
    std::uint32_t id = 0, category = 0;
    double qe_scale = 1;

    bool operator==(const PmtEntry&) const = default;
};

struct PmtSettings {
    bool enabled = true;
    std::string surfaces;                     ///< globs on optical surfaces that are modelled as those named with @ are
    std::string volumes;                      ///< globs on volumes that stand for whole tubes, behind a notional glass
    DVec3 front{0, 0, 1};                     ///< the way a tube faces, in its sensor volume's frame
    std::optional<double> back_reflectivity;  ///< makes the back half of a photocathode's surface a mirror

    std::vector<PmtCategory> categories;
    std::vector<PmtEntry> table;    ///< by ascending id; it comes before the categories' own ids
    std::filesystem::path tubes;    ///< the file that `table` was read from
    std::filesystem::path opticks;  ///< the folder that the first categories, and else `table`, were read from

    /// The category of every id that is not listed: the first with no ids of its own, here or in the table.
    std::optional<std::uint32_t> default_category() const;
    /// Of each id, its entry with the category's scale and spread applied; nothing for an id outside the model.
    std::vector<std::optional<PmtEntry>> find(const std::vector<std::uint32_t>& ids) const;
    /// Every id that the table or a category lists, ascending.
    std::vector<std::uint32_t> listed_ids() const;

    bool operator==(const PmtSettings&) const = default;
};

/// Such as "0-99,120,200-300:2". Throws InputError.
std::vector<IdRange> parse_ids(std::string_view text);
std::string format_ids(const std::vector<IdRange>& ranges);
/// In the order given.
std::vector<std::uint32_t> expand_ids(const std::vector<IdRange>& ranges);
/// A short form of ascending ids, for messages.
std::string summarise_ids(const std::vector<std::uint32_t>& ids);

}  // namespace lucerna
