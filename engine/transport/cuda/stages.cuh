// Takes a photon of a pool through one stage.
#pragma once

#include "transport/cuda/queues.cuh"

namespace lucerna {

/// What a block adds to the launch's counters, by lane.
struct Sums {
    std::uint32_t fates[kFateCount][kLanes];
    unsigned long long steps[kLanes];

    /// Both are called by the whole block.
    __device__ void clear() {
        if (threadIdx.x >= kLanes) return;
        for (auto& fate : fates) fate[threadIdx.x] = 0;
        steps[threadIdx.x] = 0;
    }

    __device__ void add_to(Counters& counters) const {
        if (threadIdx.x > kFateCount) return;
        const bool is_fate = threadIdx.x < kFateCount;
        std::uint64_t sum = 0;
        LUCERNA_ROLLED
        for (unsigned i = 0; i < kLanes; ++i) sum += is_fate ? fates[threadIdx.x][i] : steps[i];
        atomic_add(is_fate ? counters.fates[threadIdx.x] : counters.steps, sum);
    }
};

/// A Job says which photons are run, and what becomes of them; see TransportJob.
template <Features Built, class Job>
class StageDispatcher {
    using Stepper = lucerna::Stepper<Built, typename Job::Observer>;

public:
    /// The photon's state is followed by room for `depth` placements, and then by the words of the job's observer.
    __device__ StageDispatcher(const LaunchParams& launch, const Job& job, Sums& sums, TimeSlice& slice,
                               StepperState& photon, std::uint32_t* entered, unsigned depth)
        : launch_(launch),
          job_(job),
          sums_(sums),
          slice_(slice),
          photon_(photon),
          path_(reinterpret_cast<std::uint32_t*>(&photon + 1), entered),
          observer_(job.observer(launch, reinterpret_cast<float*>(path_.placements + depth))) {}

    /// Runs the stage that a queue waits for. `peers` are the lanes taking part.
    __device__ __forceinline__ Filing dispatch(Queue queue, unsigned peers) {
        if (queue == Queue::search) return search();
        if (queue == Queue::face || queue == Queue::unsure_face) return meet_boundary();
        if (queue == Queue::bulk) return meet_bulk();
        return queue == Queue::ambiguous ? resolve_ambiguity() : replace_ended(queue, peers);
    }

private:
    __device__ __forceinline__ Stepper load() const { return {launch_, path_, load_whole(photon_), observer_}; }

    /// All but the segment.
    __device__ __forceinline__ Filing store(const Stepper& stepper, Stage stage) const {
        const StepperState state = stepper.state();
        store_whole(photon_.physics, state.physics);
        store_whole(photon_.where, state.where);
        store_whole(photon_.random, state.random);
        if (stage == Stage::end) return {stepper.is_kept() ? Queue::kept : Queue::dropped};
        if (stage != Stage::search) return after_search(state, stage);
        const std::uint32_t volume = state.where.volume;
        return {Queue::search, Filing::bin_of(is_node(launch_.scene.geometry.volumes[volume].daughters), volume)};
    }

    __device__ __forceinline__ static Filing after_search(const StepperState& state, Stage stage) {
        if (stage != Stage::boundary)
            return {stage == Stage::bulk ? Queue::bulk : Queue::ambiguous, Filing::bin_of(true, state.where.volume)};
        constexpr std::uint32_t kFacesToldApart = kFirstPlaneFace + 4;
        const Nearest& nearest = state.segment.nearest;
        const std::uint32_t face = nearest.piece * kFacesToldApart + min(nearest.face, kFacesToldApart - 1);
        return {nearest.real && !nearest.behind ? Queue::face : Queue::unsure_face,
                Filing::bin_of(nearest.daughter != kNone, face)};
    }

    __device__ __forceinline__ Filing search() const {
        Stepper stepper = load();
        const Stage stage = stepper.search();
        const StepperState state = stepper.state();
        store_whole(photon_.random, state.random);
        store_whole(photon_.segment, state.segment);
        return after_search(state, stage);
    }

    __device__ __forceinline__ Filing resolve_ambiguity() const {
        Stepper stepper = load();
        const Stage stage = stepper.resolve_ambiguity();
        store_whole(photon_.segment, stepper.state().segment);
        return store(stepper, stage);
    }

    __device__ __forceinline__ Filing meet_bulk() const {
        Stepper stepper = load();
        return store(stepper, stepper.meet_bulk());
    }

    /// The physics state is loaded only for the second half, which leaves the first more registers.
    __device__ __forceinline__ Filing meet_boundary() const {
        Stepper arriving = load();
        Step step{};
        const bool crossed = arriving.reach_face(step);
        StepperState state = arriving.state();
        if (!crossed) {
            store_whole(photon_.where, state.where);
            store_whole(photon_.segment, state.segment);
            return after_search(state, Stage::ambiguous);
        }
        state.physics = load_whole(photon_.physics);
        state.random = load_whole(photon_.random);
        Stepper stepper(launch_, path_, state, observer_);
        return store(stepper, stepper.meet_boundary(step));
    }

    /// Finishes the photons that have ended, and starts new ones in their slots.
    __device__ __forceinline__ Filing replace_ended(Queue queue, unsigned peers) {
        const unsigned rank = __popc(peers & ((1U << lane()) - 1));
        std::uint32_t first = 0;
        if (rank == 0) first = atomicAdd(&launch_.counters->next_slot, __popc(peers));
        if (queue != Queue::vacant) {
            Stepper stepper = load();
            atomicAdd(&sums_.fates[int(job_.finish(launch_, stepper))][lane()], 1);
            atomicAdd(&sums_.steps[lane()], stepper.steps());
        }
        first = __shfl_sync(peers, first, __ffs(int(peers)) - 1);
        if (first + rank >= launch_.end_slot) {
            slice_.is_exhausted = true;
            return {Queue::vacant};
        }
        Stepper stepper(launch_, path_, {}, observer_);
        return store(stepper, job_.start(launch_, stepper, first, rank));
    }

    const LaunchParams& launch_;
    const Job& job_;
    Sums& sums_;
    volatile TimeSlice& slice_;
    StepperState& photon_;
    PathRef path_;
    typename Job::Observer observer_;
};

}  // namespace lucerna
