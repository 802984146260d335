#include "offload.hpp"

#include <G4RunManager.hh>
#include <Randomize.hh>
#include <cstring>

namespace lucerna::geant4 {

void Tally::add(double time) { add(Tally{1, time, time * time}); }

void Tally::add(const Tally& other) {
    count += other.count;
    times += other.times;
    squares += other.squares;
}

void fail(const std::string& message) {
    G4Exception("lucerna::OffloadPhysics", "Lucerna", FatalException,
                (message + "\n/lucerna/mode off leaves the light to Geant4.").c_str());
}

Offload::Offload() : messenger_(this, "/lucerna/", "The offload of optical photons to Lucerna") {
    const auto declare = [this](const char* name, void (Offload::*method)(const G4String&),
                                const char* help) -> G4GenericMessenger::Command& {
        return messenger_.DeclareMethod(name, method, help)
            .SetStates(G4State_PreInit, G4State_Idle)
            .SetToBeBroadcasted(false);
    };
    declare("mode", &Offload::set_mode,
            "on; off; or compare, which runs both engines and gives the detectors Geant4's hits")
        .SetCandidates("on off compare");
    declare("set", &Offload::set_key, "KEY=VALUE: any key of a Lucerna setup, such as run.backend=cpu");
    declare("detectOnEntry", &Offload::detect_on_entry,
            "This sensitive detector gets the photons that come to its volumes");
    declare("detectAtSurface", &Offload::detect_at_surface,
            "This sensitive detector gets only the photons that a surface detects");
}

void Offload::set_mode(const G4String& word) {
    mode_ = word == "on" ? Mode::on : word == "off" ? Mode::off : Mode::compare;
}

void Offload::begin_run() {
    is_loaded_ = false;
    // A threaded program begins with a run of no events.
    if (mode_ == Mode::off || G4RunManager::GetRunManager()->GetNumberOfEventsToBeProcessed() == 0) return;
    detector_ = {};
    sums_ = {};
    checks_ = {};
    try {
        detector_ = load_detector(choices_);
    } catch (const std::exception& error) {
        return fail(error.what());
    }
    is_loaded_ = true;
    G4cout << "Lucerna: " << detector_.sensors.size() << " sensors, on " << detector_.simulation->device() << G4endl;
    for (const std::string& note : detector_.notes) G4cout << "Lucerna: " << note << G4endl;
}

void Offload::end_run() {
    if (!is_loaded_) return;
    G4cout << "Lucerna: " << sums_.photons << " photons and " << sums_.hits << " hits, in " << sums_.seconds << " s"
           << G4endl;
    if (sums_.unfinished > 0)
        G4cerr << "Lucerna: " << sums_.unfinished << " photons were trapped or lost; 'lucerna check' looks for overlaps"
               << G4endl;
    if (checks_.missed > 0)
        G4cerr << "Lucerna: Geant4 did not find the sensor of " << checks_.missed << " hits; look for overlaps there"
               << G4endl;
    if (mode_ == Mode::compare) report_comparison();
}

void Offload::report_comparison() const {
    const Tally &ours = checks_.lucerna, &theirs = checks_.geant4;
    const auto mean = [](const Tally& of) { return of.times / std::max(of.count, 1.0); };
    const auto variance = [&](const Tally& of) {
        return (of.squares / std::max(of.count, 1.0) - mean(of) * mean(of)) / std::max(of.count, 1.0);
    };
    const double count_pull = (ours.count - theirs.count) / std::sqrt(std::max(ours.count + theirs.count, 1.0));
    const double time_pull = (mean(ours) - mean(theirs)) / std::sqrt(std::max(variance(ours) + variance(theirs), 1e-8));
    G4cout << "Lucerna: hits " << std::uint64_t(ours.count) << ", and Geant4 " << std::uint64_t(theirs.count)
           << ": a pull of " << count_pull << G4endl;
    G4cout << "Lucerna: mean time " << mean(ours) << " ns, and Geant4 " << mean(theirs) << " ns: a pull of "
           << time_pull << G4endl;
    G4cout << "Lucerna: the two " << (std::max(std::fabs(count_pull), std::fabs(time_pull)) < 4 ? "agree" : "DIFFER")
           << G4endl;
}

std::vector<Arrival> Offload::run(std::vector<Emission> emissions) {
    // From the event's own random numbers, so that it follows the program's seeds and not its threads.
    const auto number = std::uint32_t(0x1p32 * G4UniformRand());
    for (Emission& emission : emissions) emission.event = number;
    Job job{std::move(emissions)};
    {
        const std::scoped_lock lock(queue_);
        waiting_.push_back(&job);
    }
    const std::scoped_lock lock(device_);
    while (!job.arrivals) run_waiting();
    return std::move(*job.arrivals);
}

void Offload::run_waiting() {
    std::map<std::uint32_t, Job*> jobs;
    {
        const std::scoped_lock lock(queue_);
        // Two events may have drawn one number, and then one waits.
        std::erase_if(waiting_, [&](Job* job) { return jobs.emplace(job->emissions.front().event, job).second; });
    }
    std::vector<Emission> emissions;
    for (const auto& [number, job] : jobs) {
        emissions.insert(emissions.end(), job->emissions.begin(), job->emissions.end());
        job->arrivals.emplace();
    }
    try {
        Progress unwatched;
        const Results results = detector_.simulation->run(GivenLight::emissions(std::move(emissions)), {}, unwatched);
        for (const auto& [number, job] : jobs) job->arrivals = arrivals_of(results.event(number));
        const Summary& summary = results.summary();
        sums_ = {sums_.photons + summary.photons, sums_.hits + summary.hits,
                 sums_.unfinished + summary.fates.truncated + summary.fates.lost, sums_.seconds + summary.seconds};
    } catch (const std::exception& error) {
        fail(error.what());
    }
}

std::vector<Arrival> Offload::arrivals_of(const EventResults& event) const {
    const std::span<const std::byte> locals = event.array("hitlocal");
    std::vector<Arrival> arrivals;
    for (const Hit& hit : event.hits()) {
        // A row begins with its place in the sensor's own coordinates.
        std::array<float, 3> local{};
        std::memcpy(local.data(), &locals[arrivals.size() * (locals.size() / event.hits().size())], sizeof local);
        Arrival& arrival = arrivals.emplace_back(hit, G4ThreeVector(local[0], local[1], local[2]),
                                                 std::hypot(local[0], local[1], local[2]), false);
        if (hit.sensor_id < 0) continue;
        const SensorInfo& sensor = detector_.sensors.at(hit.sensor_id);
        for (int i = 0; i < 3; ++i)
            arrival.position[i] = sensor.pose[i][0] * local[0] + sensor.pose[i][1] * local[1] +
                                  sensor.pose[i][2] * local[2] + sensor.pose[i][3];
        arrival.on_entry = sensor.detects_on_entry;
    }
    return arrivals;
}

void Offload::add_comparison(const Tally& lucerna, const Tally& geant4) {
    const std::scoped_lock lock(queue_);
    checks_.lucerna.add(lucerna);
    checks_.geant4.add(geant4);
}

void Offload::add_missed(std::uint64_t count) {
    const std::scoped_lock lock(queue_);
    checks_.missed += count;
}

}  // namespace lucerna::geant4
