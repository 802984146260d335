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

template <Features Built>
class StageDispatcher {
public:
    /// The photon's placements follow its state.
    __device__ StageDispatcher(const LaunchParams& launch, Sums& sums, TimeSlice& slice, StepperState& photon,
                               std::uint32_t* entered)
        : launch_(launch),
          sums_(sums),
          slice_(slice),
          photon_(photon),
          path_(reinterpret_cast<std::uint32_t*>(&photon + 1), entered) {}

    /// Runs the stage that a queue waits for. `peers` are the lanes taking part.
    __device__ __forceinline__ Filing dispatch(Queue queue, unsigned peers) {
        if (queue == Queue::search) return search();
        if (queue == Queue::face || queue == Queue::unsure_face) return meet_boundary();
        if (queue == Queue::bulk) return meet_bulk();
        return queue == Queue::ambiguous ? resolve_ambiguity() : replace_ended(queue, peers);
    }

private:
    __device__ __forceinline__ Stepper<Built> load() const { return {launch_, path_, load_whole(photon_)}; }

    /// All but the segment.
    __device__ __forceinline__ Filing store(const Stepper<Built>& stepper, Stage stage) const {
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
        Stepper<Built> stepper = load();
        const Stage stage = stepper.search();
        const StepperState state = stepper.state();
        store_whole(photon_.random, state.random);
        store_whole(photon_.segment, state.segment);
        return after_search(state, stage);
    }

    __device__ __forceinline__ Filing resolve_ambiguity() const {
        Stepper<Built> stepper = load();
        const Stage stage = stepper.resolve_ambiguity();
        store_whole(photon_.segment, stepper.state().segment);
        return store(stepper, stage);
    }

    __device__ __forceinline__ Filing meet_bulk() const {
        Stepper<Built> stepper = load();
        return store(stepper, stepper.meet_bulk());
    }

    /// The physics state is loaded only for the second half, which leaves the first more registers.
    __device__ __forceinline__ Filing meet_boundary() const {
        Stepper<Built> arriving = load();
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
        Stepper<Built> stepper(launch_, path_, state);
        return store(stepper, stepper.meet_boundary(step));
    }

    /// Writes out the photons that have ended, and starts new ones in their slots.
    __device__ __forceinline__ Filing replace_ended(Queue queue, unsigned peers) {
        const unsigned rank = __popc(peers & ((1U << lane()) - 1));
        std::uint32_t first = 0;
        if (rank == 0) first = atomicAdd(&launch_.counters->next_slot, __popc(peers));
        if (queue != Queue::vacant) {
            const Stepper<Built> stepper = load();
            atomicAdd(&sums_.fates[int(stepper.finish())][lane()], 1);
            atomicAdd(&sums_.steps[lane()], stepper.steps());
        }
        first = __shfl_sync(peers, first, __ffs(int(peers)) - 1);
        if (first + rank >= launch_.end_slot) {
            slice_.is_exhausted = true;
            return {Queue::vacant};
        }
        fetch_ahead(first, rank);
        Stepper<Built> stepper(launch_, path_);
        return store(stepper, stepper.start(first + rank));
    }

    /// Brings the starts that some warp will need shortly into the second-level cache; a lane to each array.
    __device__ void fetch_ahead(std::uint32_t first, unsigned rank) const {
        constexpr std::uint32_t kAhead = 1 << 15;
        const std::size_t count = launch_.capacity, slot = first + kAhead;
        if (slot + kLanes >= launch_.end_slot) return;
        // Of each part, 32 starts take four lines of the cache.
        constexpr unsigned kLines = 4, kPartLanes = TrackInitializers::kParts * kLines;
        const std::size_t level = (rank - kPartLanes) * count + slot;
        if (rank < kPartLanes) {
            prefetch(&launch_.initializers.parts[rank / kLines * count + slot + rank % kLines * (kLanes / kLines)]);
        } else if (level < launch_.initial_paths.size) {
            prefetch(&launch_.initial_paths[level]);
        }
    }

    const LaunchParams& launch_;
    Sums& sums_;
    volatile TimeSlice& slice_;
    StepperState& photon_;
    PathRef path_;
};

}  // namespace lucerna
