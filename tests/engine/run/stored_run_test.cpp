// One event of a run's file, as the window browses and exports it.
#include "run/stored_run.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/text_file.hpp"
#include "io/csv.hpp"
#include "io/output_file.hpp"
#include "lucerna/lucerna.hpp"
#include "run/export.hpp"

namespace lucerna::test {
namespace {

TEST(StoredRuns, OneEventOfAFileIsExportedAlone) {
    const Draft folder(std::filesystem::temp_directory_path() / "lucerna-stored-run-test");
    std::filesystem::create_directory(folder.path());
    auto setup = lucerna::Setup::open("example:tank.toml");
    setup.set_count(300);
    Simulation simulation(setup);
    simulation.run({.events = 3}, *open_writer(folder.path() / "run.h5"));
    const std::size_t hits = simulation.run({.events = 1, .first_event = 1}).summary().hits;

    Progress progress;
    export_array(StoredRun(folder.path() / "run.h5").event(1), Array::hit, folder.path() / "hits.csv", progress);
    const auto rows = csv_rows(read_text_file(folder.path() / "hits.csv"));
    ASSERT_EQ(rows.size(), hits + 1);
    EXPECT_EQ(rows.back().size(), rows.front().size());
}

TEST(StoredRuns, AnEventThatClaimsMoreRowsThanTheFileHasIsRefused) {
    const Draft folder(std::filesystem::temp_directory_path() / "lucerna-stored-run-test");
    std::filesystem::create_directory(folder.path());
    auto setup = lucerna::Setup::open("example:tank.toml");
    setup.set_count(300);
    Simulation(setup).run({}, *open_writer(folder.path() / "run.h5"));
    const RunFile whole(folder.path() / "run.h5");

    // The same file, with its hits cut short.
    Hdf5Writer damaged(folder.path() / "damaged.h5");
    damaged.set_attribute("/", "content", "run");
    damaged.set_attribute("/", "format", kRunFileFormat);
    damaged.write_text("summary", whole.text("summary.json"));
    for (const char* group : {"events", "hit"}) damaged.append_from(whole.reader(), group, [] {});
    damaged.keep_rows("hit", 1);
    damaged.commit();
    EXPECT_THROW(StoredRun(damaged.target()).event(0).open(Array::hit), InputError);
}

}  // namespace
}  // namespace lucerna::test
