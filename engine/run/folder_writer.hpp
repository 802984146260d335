// Writes a run as folders in Opticks' layout: one for each event, and the sums above them.
#pragma once

#include <optional>

#include "run/event_folder.hpp"
#include "run/result_folder.hpp"

namespace lucerna {

/// Fills a folder that exists, which will be known as `target`.
class EventFolders : public Writer {
public:
    EventFolders(std::filesystem::path folder, std::filesystem::path target)
        : folder_(std::move(folder)), target_(std::move(target)) {}

    void begin_run(const RunPlan& plan, EventResult& resumed) override;
    ArraySink& begin_events(std::span<const EventInput> inputs) override;
    void end_events(std::span<const EventInput> inputs, const EventResult& result) override;
    void end_run(const EventResult& total) override;

private:
    void summarise(const std::string& name, const Settings& repeat, const EventResult& result) const;

    std::filesystem::path folder_, target_;
    const RunPlan* plan_ = nullptr;
    std::optional<SensorTable> sensors_;
    std::string job_;  ///< of a shard
    InputHashes inputs_;
    std::optional<EventWriter> event_;
};

/// The same within a draft, which takes the place of `out` when the run has ended.
class FolderWriter final : ResultFolder, public EventFolders {
public:
    /// Throws InputError if it may not be written there.
    FolderWriter(const std::filesystem::path& out, bool overwrite)
        : ResultFolder(out, overwrite), EventFolders(draft(), target()), out_(out) {}

    using ResultFolder::draft;

    void begin_run(const RunPlan& plan, EventResult& resumed) override;
    void end_run(const EventResult& total) override;

private:
    std::filesystem::path out_;
};

/// The subfolder of an event; empty if the run has only that one.
std::string folder_of_event(const EventSeries& series, std::uint32_t number);

}  // namespace lucerna
