#include "run/run_file_writer.hpp"

#include "core/error.hpp"
#include "io/output_guard.hpp"
#include "run/event_folder.hpp"
#include "run/fingerprint.hpp"
#include "run/input_hashes.hpp"

namespace lucerna {

namespace fs = std::filesystem;

fs::path checkpoint_of(const fs::path& out) {
    return (fs::is_symlink(out) ? fs::weakly_canonical(out) : out).native() + ".checkpoint";
}

RunFileWriter::RunFileWriter(fs::path out, const WriterOptions& options) : out_(std::move(out)), options_(options) {
    check_output(out_, OutputKind::run, options.overwrite);
    if (fs::exists(checkpoint_of(out_)) && !fs::is_directory(checkpoint_of(out_)))
        throw InputError("{}: this is the checkpoint of a map; choose another name for the run",
                         checkpoint_of(out_).native());
}

fs::path RunFileWriter::part_path(std::size_t index) const {
    return checkpoint_of(out_) / fmt::format("part-{:05}.h5", index);
}

void RunFileWriter::begin_run(const RunPlan& plan, EventResult& resumed) {
    plan_ = &plan;
    inputs_ = hash_inputs(plan.setup, plan.scene);

    job_ = fingerprint_of(as_asked(plan), plan.scene, LUCERNA_VERSION);
    try {
        if (!std::isinf(options_.checkpoint_seconds)) resume(resumed);
    } catch (const InputError& error) {
        if (!options_.overwrite) throw OutputExists("{}; repeat the command that made it", error.what());
        for (std::size_t index = 0; fs::remove(part_path(index));) ++index;
        resumed = {};
        parts_ = 0;
        rows_ = {};
    }
    part_.emplace(out_, plan, rows_);
    if (parts_ == 0)
        check_disk_space(fs::absolute(out_).parent_path(), out_, plan.setup, plan.series, plan.progress, 1);
    since_ = {};
}

void RunFileWriter::resume(EventResult& resumed) {
    for (; fs::exists(part_path(parts_)); ++parts_) {
        const RunFile part(part_path(parts_));
        const std::string note = part.text("shard.json");
        const PartLabel label = parse_part_label(note, part.path());
        if (label.job != job_ || label.shard != plan_->setup.run.shard)
            throw InputError("{}: this checkpoint is of another setup, count or seed", checkpoint_of(out_).native());
        resumed.add(parse_part_result(note, parse_summary(part.text("summary.json"), part.path()), part.path()));
        const std::vector<Array> arrays = part.arrays().list();
        part.for_each_event([&](const EventRecord& event) {
            resumed.count_event(event.totals, event.vertex.time, plan_->setup.run);
            for (const Array array : arrays) rows_[std::size_t(array)] += rows_in(array, event.totals);
        });
    }
}

ArraySink& RunFileWriter::begin_events(std::span<const EventInput> inputs) {
    if (part_->events() > 0 && since_.seconds() >= options_.checkpoint_seconds) {
        close_part();
        part_.emplace(out_, *plan_, rows_);
    }
    part_->begin_events(inputs);
    return *part_;
}

void RunFileWriter::end_events(std::span<const EventInput> inputs, const EventResult& result) {
    part_->end_events(inputs, result);
    part_sums_.add(result);
}

void RunFileWriter::close_part() {
    fs::create_directories(checkpoint_of(out_));
    part_->commit(std::exchange(part_sums_, {}), part_->events(), inputs_, job_, part_path(parts_));
    ++parts_;
    rows_ = part_->rows();
    part_.reset();
    since_ = {};
}

void RunFileWriter::stop_run() {
    if (part_->events() == 0 || std::isinf(options_.checkpoint_seconds)) return;
    part_->drop_unfinished();
    close_part();
}

void RunFileWriter::end_run(const EventResult& total) {
    if (parts_ > 0) {
        if (part_->events() > 0) close_part();
        part_.emplace(out_, *plan_, RowCounts{});
        for (std::size_t index = 0; index < parts_; ++index) part_->copy_from(RunFile(part_path(index)));
    }
    // Another run may have finished there in the meantime.
    check_output(out_, OutputKind::run, options_.overwrite);
    part_->commit(total, plan_->series.numbers.size(), inputs_, job_);
    while (parts_ > 0) fs::remove(part_path(--parts_));
    std::error_code not_empty;
    fs::remove(checkpoint_of(out_), not_empty);
}

}  // namespace lucerna
