// What is written to an event folder reads back the same.
#include "io/csv.hpp"
#include "run/event_folder.hpp"
#include "run/stored_event.hpp"
#include "tests/support/cell.hpp"

namespace lucerna::test {
namespace {

TEST(Folder, ReadsBackAsItWasWritten) {
    const auto backend = make_cpu_backend();
    const auto scene = cell();
    EventRunner runner(*backend, scene);
    const lucerna::Settings setup{
        .geometry = "/cell.gdml",
        .run = {.seed = UINT64_MAX >> 1, .max_record = 3, .save = {Array::record}, .details = true},
        .first_event = 4};
    const EventInput input = flash({500});
    const Event expected = run_event(runner, input, setup.run);
    const Tallies& tallies = expected.result.tallies;

    const Draft place(std::filesystem::temp_directory_path() / "lucerna-folder-test");
    const std::filesystem::path folder = place.path() / "event";
    create_directories(folder);
    EventWriter writer(folder, folder, setup.run, setup.run.save);
    writer.write(Array::record, expected.bytes.at(Array::record));
    writer.finish(input, input.count(), *scene);
    write_summary(folder, folder, setup, SensorTable(*scene), {"cpu", "a \"device\"", 0xabc}, {}, expected.result);

    const StoredEvent stored(folder);
    EXPECT_FALSE(stored.is_run());
    EXPECT_EQ(stored.number(), 4U);
    EXPECT_EQ(stored.summary()->seed, setup.run.seed);
    EXPECT_EQ(stored.summary()->device, "a \"device\"");
    EXPECT_EQ(stored.summary()->tallies.fates, tallies.fates);
    EXPECT_EQ(stored.boundary_names(), scene->boundary_names());
    EXPECT_EQ(stored.table("histories.csv").size(), tallies.details.histories.size());

    const std::vector<StoredSensor> sensors = stored.sensors();
    ASSERT_EQ(sensors.size(), 3U);
    EXPECT_EQ(sensors[1].id, 7U);
    EXPECT_EQ(sensors[1].path, "/tank/side:7");
    EXPECT_EQ(sensors[1].position.x, 100);
    EXPECT_EQ(sensors[1].hits, tallies.sensor_hits[1]);
    EXPECT_EQ(float(sensors[1].first_time), float(tallies.first_times[1]));

    StoredArray record = stored.open(Array::record);
    const auto points = expected.rows<Photon>(Array::record);
    EXPECT_TRUE(same_bytes(record.read<Photon>(), points));
    EXPECT_TRUE(same_bytes<Photon>(record.read<Photon>(499, 10), {points.end() - 3, points.end()}));
    EXPECT_TRUE(record.read<Photon>(600).empty());
    const auto some = record.sample<Photon>(200);
    ASSERT_EQ(some.size(), 9U);
    EXPECT_EQ(some[6].index(), 400U);
}

TEST(Folder, AwkwardTextSurvivesItsTables) {
    const std::vector<std::string> texts{"plain",    "a,b",        "say \"hi\"", "=1+1",
                                         "'quoted'", "two\nlines", " padded ",   ""};
    std::string line;
    for (const std::string& text : texts) line += (line.empty() ? "" : ",") + csv_text(text);
    EXPECT_EQ(csv_rows(line + "\r\n\r\n" + line), (std::vector{texts, texts}));
}

}  // namespace
}  // namespace lucerna::test
