#include "run/folder_writer.hpp"

#include "run/event_shards.hpp"
#include "setup/edits.hpp"

namespace lucerna {

std::string folder_of_event(const EventSeries& series, std::uint32_t number) {
    return series.numbers.size() != 1 ? event_folder_name(number) : "";
}

void EventFolders::begin_run(const RunPlan& plan) {
    plan_ = &plan;
    sensors_.emplace(plan.scene);
    if (plan.setup.run.shard.count > 1) job_ = job_of(plan.setup, plan.scene);
}

ArraySink& EventFolders::begin_event(const EventInput& input) {
    const std::string name = folder_of_event(plan_->series, input.number);
    return event_.emplace(folder_ / name, target_ / name, plan_->setup.run);
}

void EventFolders::end_event(const EventInput& input, const EventResult& result) {
    event_->finish(input, plan_->scene);
    summarise(folder_of_event(plan_->series, input.number), only_event(plan_->setup, input.number), result);
}

void EventFolders::end_run(const EventResult& total) {
    if (plan_->series.numbers.size() == 1) return;
    Settings whole = plan_->setup;
    whole.events = std::uint32_t(plan_->series.numbers.size());
    summarise("", whole, total);
}

void EventFolders::summarise(const std::string& name, const Settings& repeat, const EventResult& result) const {
    write_summary(folder_ / name, target_ / name, repeat, *sensors_, plan_->provenance, result);
    if (repeat.run.shard.count > 1) write_shard_note(folder_ / name, repeat.run.shard, job_, result.tallies);
}

void FolderWriter::check_space(const Settings& setup, const EventSeries& series, const Progress& progress,
                               int copies) const {
    if (bytes_per_photon(setup.run) == 0) return;
    // Events may differ in size, so a long run is judged by an even sample of them.
    constexpr std::size_t kMaxCounted = 1000;
    const std::size_t events = series.numbers.size(), counted = min(events, kMaxCounted);
    double photons = 0;
    for (std::size_t i = 0; i < counted; ++i) {
        progress.check();
        photons += double(setup.run.shard.size(series.make(series.numbers[i * events / counted]).count()));
    }
    check_disk_space(draft(), out_, setup.run, photons * double(events) / double(counted), copies);
}

void FolderWriter::begin_run(const RunPlan& plan) {
    check_space(plan.setup, plan.series, plan.progress, 1);
    EventFolders::begin_run(plan);
}

void FolderWriter::end_run(const EventResult& total) {
    EventFolders::end_run(total);
    commit();
}

std::unique_ptr<Writer> open_writer(const std::filesystem::path& out, const WriterOptions& options) {
    return std::make_unique<FolderWriter>(out, options.overwrite);
}

}  // namespace lucerna
