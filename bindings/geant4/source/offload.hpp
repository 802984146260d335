// What the threads of a Geant4 program share: the macro commands, the detector, and the queue of events.
#pragma once

#include <G4GenericMessenger.hh>
#include <G4ThreeVector.hh>
#include <mutex>

#include "detector.hpp"

namespace lucerna::geant4 {

enum class Mode { on, off, compare };

/// A photon where Lucerna has left it.
struct Arrival {
    Hit hit;
    G4ThreeVector position;  ///< more precise than the hit's
    double reach;            ///< how far that lies from the origin of the frame in which it was rounded
    bool on_entry;
};

/// Of the photons that reached a sensor, by one engine.
struct Tally {
    double count = 0, times = 0, squares = 0;

    void add(double time);
    void add(const Tally& other);
};

/// Ends the program with that message, as Geant4 does.
void fail(const std::string& message);

class Offload {
public:
    Offload();

    // On the master.
    void begin_run();
    void end_run();

    // These do not change during a run.
    Mode mode() const { return is_loaded_ ? mode_ : Mode::off; }
    const Detector& detector() const { return detector_; }

    /// Waits while the emissions of one event are run, together with those of any other threads that are waiting.
    std::vector<Arrival> run(std::vector<Emission> emissions);
    void add_comparison(const Tally& lucerna, const Tally& geant4);
    void add_missed(std::uint64_t count);

private:
    struct Job {
        std::vector<Emission> emissions;
        std::optional<std::vector<Arrival>> arrivals;
    };

    void set_mode(const G4String& word);
    void set_key(const G4String& assignment) { choices_.assignments.push_back(assignment); }
    void detect_on_entry(const G4String& name) { choices_.on_entry[name] = true; }
    void detect_at_surface(const G4String& name) { choices_.on_entry[name] = false; }
    void run_waiting();
    std::vector<Arrival> arrivals_of(const EventResults& event) const;
    void report_comparison() const;

    G4GenericMessenger messenger_;
    Mode mode_ = Mode::on;
    Choices choices_;
    bool is_loaded_ = false;
    Detector detector_;

    std::mutex device_, queue_;
    std::vector<Job*> waiting_;

    /// Of the run. `device_` guards the first, and `queue_` the second.
    struct {
        std::uint64_t photons = 0, hits = 0, unfinished = 0;
        double seconds = 0;
    } sums_;
    struct {
        Tally lucerna, geant4;
        std::uint64_t missed = 0;
    } checks_;
};

}  // namespace lucerna::geant4
