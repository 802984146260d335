#include "io/output_guard.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "core/error.hpp"
#include "core/files_read.hpp"
#include "core/text.hpp"
#include "gdml/rewrite.hpp"
#include "io/hdf5.hpp"
#include "io/output_file.hpp"
#include "transport/arrays.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;
using enum OutputKind;

constexpr std::size_t kNpyMarkAt = 126;
constexpr std::array kKindNames{
    "an exported table", "a scan", "a table of crossings", "a comparison", "a picture", "a sweep", "a map", "a run",
    "a detector",        "a fit"};

/// Globs on the first line.
constexpr auto kHeaders = std::to_array<std::pair<OutputKind, std::string_view>>(
    {{table, "*photon,*,flag_mask,flags*"},
     {table, "*time,cos_theta,phi,sensor_id,*"},
     {table, "*photon,point,*"},
     {table, "*photon,points*"},
     {table, "*photon,draw,*"},
     {table, "*photon,genstep"},
     {table, "*points,photons"},
     {table, "*photon,time"},
     {table, "*ray,hit,x,y,z,distance,*"},
     {table, "*x_centre,x_extent,*"},
     {table, "*genstep,*code,*"},
     {table, "*CreationProcessID=*"},
     {table, "*sensor_id,time,charge*"},
     {table, "*sensor_id,time,adc"},
     {table, "key,value,*derivative,*"},
     {table, "low,high,events"},
     {scan, "*category,energy_ev,wavelength_nm,*"},
     {scan, "*category,theta_rad,theta_deg,*"},
     {scan, "*category,cos_theta,*"},
     {scan, "*category,mu,from,*"},
     {scan, "*category,layer0_*"},
     {scan, "id,category,qe_scale"},
     {scan, "cos_theta,Rs,Rp,*"},
     {scan, "position_mm,tilt_deg,efficiency,error"},
     {crossings, "ray,distance,volume,copy,material"},
     {comparison, "test,bin,low,high,a,b,pull"},
     {sweep, "*,photons,hits,efficiency,efficiency_error,mean_time,*"}});

std::optional<OutputKind> kind_of_hdf5(const fs::path& file) {
    try {
        const Hdf5Reader reader(file, Hdf5Reader::Purpose::inspection);
        if (!reader.has_attribute("creator")) return std::nullopt;
        const Hdf5Writer::Attribute creator = reader.attribute("creator");
        if (!std::holds_alternative<std::string>(creator) || !std::get<std::string>(creator).starts_with("Lucerna"))
            return std::nullopt;
        if (!reader.has_attribute("content")) return table;
        return reader.attribute("content") == Hdf5Writer::Attribute("run") ? run : map;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// The tables in a folder of results belong to it.
bool is_in_result_folder(const fs::path& file) {
    return is_result_name(file.filename()) && is_result_folder(fs::absolute(file).parent_path());
}

std::string start_of(const fs::path& file) {
    std::string start(1 << 18, '\0');  // a movie's comment comes after its index
    std::ifstream in(file, std::ios::binary);
    start.resize(std::size_t(in.read(start.data(), std::streamsize(start.size())).gcount()));
    return start;
}

}  // namespace

bool is_result_folder(const fs::path& folder) {
    const std::string text = start_of(folder / "summary.json");
    return text.find("\"geometry_hash\"") != std::string::npos && text.find("\"fates\"") != std::string::npos;
}

bool is_result_name(const std::string& name) {
    constexpr std::array kNames{"summary.json",     "setup.toml",      "sensors.csv",         "bnd_names.txt",
                                "NPFold_index.txt", "NPFold_meta.txt", "NPFold_names.txt",    "losses.csv",
                                "histories.csv",    "hit_times.csv",   "hit_wavelengths.csv", "shard.json"};
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        if (name == fmt::format("{}.npy", name_of(Array(i)))) return true;
    }
    return std::ranges::count(kNames, name) > 0;
}

std::optional<OutputKind> kind_of_output(const fs::path& file) {
    if (is_hdf5(file)) return kind_of_hdf5(file);
    const std::string start = start_of(file);
    if (start.starts_with("\x93NUMPY"))
        return start.size() > kNpyMarkAt && start[kNpyMarkAt] == '\t' ? std::optional(table) : std::nullopt;
    if (start.starts_with("<?xml") && start.find(kGdmlMark) != std::string::npos) return detector;
    if (start.starts_with(kFittedMark) || start.starts_with("{\n  \"creator\": \"Lucerna")) return fit;
    if (start.find(kPictureMark) != std::string::npos) return picture;
    const std::string_view line = std::string_view(start).substr(0, start.find('\n'));
    const auto* const known =
        std::ranges::find_if(kHeaders, [&](const auto& header) { return matches_glob(header.second, line); });
    return known != kHeaders.end() ? std::optional(known->first) : std::nullopt;
}

void check_output(const fs::path& file, OutputKind kind, bool overwrite) {
    if (is_in_result_folder(file))
        throw InputError("{}: this name belongs to the event folder there; choose another", file.native());
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored) && !fs::is_empty(file, ignored)) {
        // A run may be repeated in its own place.
        const std::optional<OutputKind> there = kind_of_output(file);
        if (was_file_read(file) && !(kind == run && there == run))
            throw InputError("{}: this file is an input, and would be lost; choose another name", file.native());
        const bool is_same_kind = there == kind || (kind == scan && there == table && file.extension() == ".npy");
        const bool takes_long = kind == sweep || kind == map || kind == run || kind == detector || kind == fit;
        if (!overwrite && (!is_same_kind || takes_long)) {
            throw OutputExists(
                "{}: it exists, and {}; choose another name", file.native(),
                there ? fmt::format("holds {}", kKindNames[std::size_t(*there)]) : "Lucerna did not write it");
        }
    }
    if (!fs::is_fifo(file, ignored))
        OutputFile{file};  // not committed: a place that cannot be written should fail before the work
}

void mark_npy(const fs::path& file) {
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(kNpyMarkAt).put('\t');
}

}  // namespace lucerna
