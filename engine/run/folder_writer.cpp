#include "run/folder_writer.hpp"

#include "run/event_shards.hpp"
#include "run/fingerprint.hpp"
#include "run/input_hashes.hpp"
#include "run/run_file_writer.hpp"
#include "setup/edits.hpp"

namespace lucerna {

std::string folder_of_event(const EventSeries& series, std::uint32_t number) {
    return series.numbers.size() != 1 ? event_folder_name(number) : "";
}

void EventFolders::begin_run(const RunPlan& plan, EventResult& /*resumed*/) {
    inputs_ = hash_inputs(plan.setup, plan.scene);
    plan_ = &plan;
    sensors_.emplace(plan.scene);
    if (plan.setup.run.shard.count > 1) job_ = fingerprint_of(plan.setup, plan.scene, LUCERNA_VERSION);
}

ArraySink& EventFolders::begin_events(std::span<const EventInput> inputs) {
    const EventInput& input = inputs.front();
    const std::string name = folder_of_event(plan_->series, input.number);
    return event_.emplace(folder_ / name, target_ / name, plan_->setup.run, arrays_saved(inputs, plan_->setup.run));
}

void EventFolders::end_events(std::span<const EventInput> inputs, const EventResult& result) {
    const EventInput& input = inputs.front();
    event_->finish(input, plan_->setup.run.shard.count > 1 ? input.count() : result.events[0].photons, plan_->scene);
    EventResult counted = result;
    counted.count_event(result.events[0], input.vertex.time, plan_->setup.run);
    summarise(folder_of_event(plan_->series, input.number), only_event(plan_->setup, input.number), counted);
}

void EventFolders::end_run(const EventResult& total) {
    if (plan_->series.numbers.size() == 1) return;
    Settings whole = plan_->setup;
    whole.events = std::uint32_t(plan_->series.numbers.size());
    summarise("", whole, total);
}

void EventFolders::summarise(const std::string& name, const Settings& repeat, const EventResult& result) const {
    write_summary(folder_ / name, target_ / name, repeat, *sensors_, plan_->provenance, inputs_, result);
    if (repeat.run.shard.count > 1)
        write_text_file(folder_ / name / "shard.json", part_note({repeat.run.shard, job_}, result.tallies));
}

void FolderWriter::begin_run(const RunPlan& plan, EventResult& resumed) {
    if (const std::optional<SourceFile>& input = plan.setup.source.file) refuse_to_replace(input->path);
    check_disk_space(draft(), out_, plan.setup, plan.series, plan.progress, 1);
    EventFolders::begin_run(plan, resumed);
}

void FolderWriter::end_run(const EventResult& total) {
    EventFolders::end_run(total);
    commit();
}

std::unique_ptr<Writer> open_writer(const std::filesystem::path& out, const WriterOptions& options) {
    if (names_run_file(out) && !std::filesystem::is_directory(out))
        return std::make_unique<RunFileWriter>(out, options);
    return std::make_unique<FolderWriter>(out, options.overwrite);
}

}  // namespace lucerna
