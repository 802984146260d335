#include "readers.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "edit_hdf5.hpp"
#include "io/lab_table.hpp"
#include "io/number_table.hpp"
#include "io/rays.hpp"
#include "lucerna/lucerna.hpp"
#include "run/events.hpp"
#include "run/export.hpp"
#include "run/shared_run.hpp"
#include "run/stored_run.hpp"
#include "setup/torch_file.hpp"
#include "study/comparison.hpp"
#include "study/map/map_file.hpp"

namespace lucerna::fuzz {
namespace {

namespace fs = std::filesystem;
using Assignments = std::vector<std::pair<std::string, std::string>>;

void write(const fs::path& file, std::string_view bytes) { std::ofstream(file, std::ios::binary) << bytes; }

/// A refusal is a right answer. Its message shows only with libFuzzer's -close_fd_mask=0.
template <class Work>
void may_refuse(const Work& work) {
    try {
        work();
    } catch (const InputError& refusal) {
        std::cout << refusal.what() << '\n';
    }
}

/// The first event is run if it is small. A valid request for much light would look like a hang.
void simulate(const fs::path& file, const Assignments& assignments = {}) {
    may_refuse([&] {
        Setup setup = Setup::open(file);
        for (const auto& [key, value] : assignments) setup.set(key, value);
        setup.set("run.backend", "cpu");
        setup.set("run.threads", 1.0);
        setup.set("run.max_bounce", 20.0);
        setup.set("run.events", 1.0);
        Simulation simulation(setup);
        const EventSeries events = simulation.events({});
        if (!events.numbers.empty() && events.make(events.numbers[0]).count() <= 1000) simulation.run();
    });
}

const Assignments kFewPhotons{{"source.kind", "point"}, {"source.count", "30"}};

Assignments few_photons_with(Assignments more) {
    more.insert(more.begin(), kFewPhotons.begin(), kFewPhotons.end());
    return more;
}

void read_result(const fs::path& path) {
    Progress progress;
    may_refuse([&] {
        const StoredEvent stored(path);
        for (std::size_t index = 0; index < kArrayCount; ++index) {
            if (stored.has(Array(index))) may_refuse([&] { export_array(stored, Array(index), "out.csv", progress); });
        }
        stored.sensors();
    });
    may_refuse([&] {
        const EventDistributions found = distributions_of(path, progress);
        to_json(compare(found, found));
    });
}

void gdml(std::string_view input) {
    write("input.gdml", input);
    simulate("input.gdml", kFewPhotons);
}

void setups(std::string_view input) {
    write("input.toml", input);
    simulate("input.toml");
    write("input.json", input);
    may_refuse([] { read_torch("input.json"); });

    // Whatever was accepted must be accepted again once it is saved.
    std::string saved;
    may_refuse([&] { saved = Setup::open("input.toml").to_toml(); });
    if (saved.empty()) return;
    write("saved.toml", saved);
    if (Setup::open("saved.toml").to_toml() != saved) throw Error("a saved setup reads as another");
}

void tables(std::string_view input) {
    write("input.csv", input);
    try {
        const NumberTable table("input.csv");
    } catch (const InputError&) {
        return;
    }
    simulate("cell.gdml", {{"input.photons", "input.csv"}});
    for (const char* key :
         {"source.spectrum.file", "source.each_event.table", "material.Water.RINDEX.file",
          "surface.cathode.EFFICIENCY.file", "response.transit.file", "response.charge.file", "response.calibration"})
        simulate("cell.gdml", few_photons_with({{key, "input.csv"}}));
    for (const char* key : {"pmt.tubes", "pmt.category.qe.file", "pmt.category.ce_theta.file"})
        simulate("cell.gdml",
                 few_photons_with({{"pmt.surfaces", "cathode"}, {"pmt.category.tube", "nnvt"}, {key, "input.csv"}}));
    may_refuse([] { read_rays("input.csv"); });
    may_refuse([] { read_measurement("input.csv"); });
}

void npy(std::string_view input) {
    write("input.npy", input);
    simulate("cell.gdml", {{"input.photons", "input.npy"}});
    simulate("cell.gdml", {{"input.gensteps", "input.npy"}});
    for (std::size_t index = 0; index < kArrayCount; ++index) {
        fs::remove_all("folder");
        fs::create_directory("folder");
        write(fmt::format("folder/{}.npy", name_of(Array(index))), input);
        may_refuse([&] {
            StoredEvent("folder").open(Array(index));
            read_result("folder");
        });
    }
}

/// A RealSurface file with the input's numbers, and zeros for those that it lacks.
void write_real_surface(const fs::path& file, std::string_view input, std::size_t count) {
    std::string text(input);
    for (std::size_t i = 0; i < count; ++i) text += " 0";
    std::string packed(compressBound(text.size()), '\0');
    uLongf size = packed.size();
    compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size(),
              0);
    write(file, std::string_view(packed).substr(0, size));
}

/// An input that starts with L is a look-up table, and one that starts with DAVIS is such a table.
void surfaces(std::string_view input) {
    const auto with_surface = [](const char* type, const char* model, const char* finish) {
        simulate("cell.gdml", few_photons_with({{"physics.real_surface_data", "."},
                                                {"surface.cathode.type", type},
                                                {"surface.cathode.model", model},
                                                {"surface.cathode.finish", finish}}));
    };
    if (input.starts_with('L')) {
        write_real_surface("EtchedTyvek.z", input.substr(1), 151'515);
        with_surface("dielectric_LUT", "LUT", "etchedtyvekair");
    } else if (input.starts_with("DAVIS")) {
        write_real_surface("Rough_LUT.z", input.substr(5), 7'280'001);
        write_real_surface("Rough_LUTR.z", input.substr(5), 90);
        with_surface("dielectric_LUTDAVIS", "DAVIS", "Rough_LUT");
    } else {
        write("input.csv", input);
        simulate("cell.gdml", few_photons_with({{"surface.cathode.type", "dielectric_dichroic"},
                                                {"surface.cathode.dichroic.file", "input.csv"}}));
    }
}

void copy_with_edits(const fs::path& sample, std::string_view edits) {
    fs::copy_file(sample, "input.h5", fs::copy_options::overwrite_existing);
    edit_hdf5("input.h5", edits);
}

/// The first byte chooses the sample, and the others are edits.
void runs(std::string_view input) {
    if (input.starts_with('M')) {
        copy_with_edits("map.h5", input.substr(1));
        may_refuse([] { write_map("out.h5", MapFile("input.h5").read_whole(), {}); });
        may_refuse([] { setup_of_map("input.h5"); });
        return;
    }
    const bool is_shard = input.starts_with('S');
    copy_with_edits(is_shard ? "shard-0.h5" : "run.h5", input.substr(input.empty() ? 0 : 1));
    Progress progress;
    if (is_shard)
        return may_refuse([&] { merge_shards({"input.h5", "shard-1.h5"}, {}, "merged.h5", {true}, progress); });
    read_result("input.h5");
    may_refuse([] { Setup::open("input.h5"); });
    may_refuse([] {
        const StoredRun run("input.h5");
        for (std::size_t index = 0; index < std::min<std::size_t>(run.entries().size(), 3); ++index)
            run.event(index).open(Array::hit).read<Photon>();
    });
}

/// An input that starts with R or L is a list of edits to a file of remage's or of larnd-sim's.
void steps(std::string_view input) {
    const bool is_hdf5 = input.starts_with('R') || input.starts_with('L');
    if (is_hdf5)
        copy_with_edits(input[0] == 'R' ? "remage.lh5" : "segments.h5", input.substr(1));
    else
        write("input.csv", input);
    simulate("example:crystal.gdml", {{"input.steps", is_hdf5 ? "input.h5" : "input.csv"}});
}

}  // namespace

std::span<const Reader> readers() {
    static constexpr std::array<Reader, 7> kAll{{{"gdml", gdml, true},
                                                 {"tables", tables, true},
                                                 {"setups", setups, true},
                                                 {"npy", npy, false},
                                                 {"surfaces", surfaces, true},
                                                 {"runs", runs, false},
                                                 {"steps", steps, true}}};
    return kAll;
}

}  // namespace lucerna::fuzz
