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
    __device__ StageDispatcher(const LaunchParams& launch, const Job& job, Sums& sums, TimeSlice& slice,
                               StepperState& photon, PathRef path, float* observer_words)
        : launch_(launch),
          job_(job),
          sums_(sums),
          slice_(slice),
          photon_(photon),
          path_(path),
          observer_(job.observer(launch, observer_words)) {}

    /// Runs the stage that a queue waits for. The state comes from `source`, each record when it is first needed, and
    /// ends up in the photon. `peers` are the lanes taking part.
    template <class Source>
    __device__ __forceinline__ Filing dispatch(Queue queue, Source source, unsigned peers) {
        if (queue == Queue::search) return search(source);
        if (queue == Queue::face || queue == Queue::unsure_face) return meet_boundary(source);
        if (LUCERNA_SELDOM(queue == Queue::ambiguous)) return resolve_ambiguity(source.load());
        if (queue != Queue::bulk) return replace_ended(queue, source, peers);
        if constexpr (!Source::kMoves) return meet_bulk();
        photon_ = source.load();
        return {Queue::bulk};
    }

    // These need so little code that they can follow any stage. They work on the photon.

    __device__ __forceinline__ Filing meet_bulk() const {
        Stepper stepper = stepper_of(load_whole(photon_));
        return store(stepper, stepper.meet_bulk());
    }

    /// Leaves the photon as it is unless the search is quick.
    __device__ __forceinline__ Filing search_briefly(Filing waiting) const {
        Stepper stepper = stepper_of(load_whole(photon_));
        const Stage stage = stepper.search_briefly();
        return stage == Stage::search ? Filing{waiting.queue, waiting.bin} : store_search(stepper, stage);
    }

    __device__ __forceinline__ Filing drop() {
        const Stepper stepper = stepper_of(load_whole(photon_));
        __builtin_assume(!stepper.is_kept());
        finish(stepper);
        return {Queue::vacant};
    }

private:
    __device__ __forceinline__ Stepper stepper_of(const StepperState& state) const {
        return {launch_, path_, state, observer_};
    }

    /// All but the segment.
    __device__ __forceinline__ Filing store(const Stepper& stepper, Stage stage) const {
        const StepperState state = stepper.state();
        store_whole(photon_.physics, state.physics);
        store_whole(photon_.where, state.where);
        store_whole(photon_.random, state.random);
        if (stage == Stage::end) return {stepper.is_kept() ? Queue::kept : Queue::dropped};
        if (stage != Stage::search) return after_search(state, stage);
        const std::uint32_t volume = state.where.volume;
        const VolumeRecord record = fetched(launch_.scene.geometry.volumes[volume]);
        return {Queue::search, Filing::bin_of(is_node(record.daughters), volume), record.is_sparse != 0};
    }

    __device__ __forceinline__ Filing store_search(const Stepper& stepper, Stage stage) const {
        const StepperState state = stepper.state();
        store_whole(photon_.random, state.random);
        store_whole(photon_.segment, state.segment);
        return after_search(state, stage);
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

    template <class Source>
    __device__ __forceinline__ Filing search(Source source) const {
        Stepper stepper = stepper_of(source.load());
        const Stage stage = stepper.search();
        if constexpr (Source::kMoves) photon_ = source.load();
        return store_search(stepper, stage);
    }

    struct Resolved {
        StepperState state;
        Stage stage;
    };

    /// It needs every register. Whatever of a photon outlived the call would be kept in memory in the other stages too.
    __device__ __noinline__ static Resolved resolved(const LaunchParams& launch, PathRef path, StepperState state,
                                                     typename Job::Observer observer) {
        Stepper stepper(launch, path, state, observer);
        const Stage stage = stepper.resolve_ambiguity();
        return {stepper.state(), stage};
    }

    __device__ __forceinline__ Filing resolve_ambiguity(const StepperState& waiting) const {
        const auto [state, stage] = resolved(launch_, path_, waiting, observer_);
        store_whole(photon_.segment, state.segment);
        return store(stepper_of(state), stage);
    }

    /// The physics state is loaded only for the second half, which leaves the first more registers.
    template <class Source>
    __device__ __forceinline__ Filing meet_boundary(Source source) const {
        Stepper arriving = stepper_of(source.load());
        Step step{};
        const bool crossed = arriving.reach_face(step);
        StepperState state = source.load();
        state.where = arriving.state().where;
        state.segment = arriving.state().segment;
        if (LUCERNA_SELDOM(!crossed)) {
            if constexpr (Source::kMoves) photon_ = state;
            store_whole(photon_.where, state.where);
            store_whole(photon_.segment, state.segment);
            return after_search(state, Stage::ambiguous);
        }
        Stepper stepper = stepper_of(state);
        return store(stepper, stepper.meet_boundary(step));
    }

    __device__ __forceinline__ void finish(Stepper stepper) {
        atomicAdd(&sums_.fates[int(job_.finish(launch_, stepper))][lane()], 1);
        atomicAdd(&sums_.steps[lane()], stepper.steps());
    }

    /// One of 32, of about equal solid angle.
    __device__ static unsigned direction_cell(Vec3 d) {
        return (d.x < 0 ? 1 : 0) | (d.y < 0 ? 2 : 0) | (d.z < 0 ? 4 : 0) | (fabsf(d.z) > 0.5f ? 8 : 0) |
               (fabsf(d.x) > fabsf(d.y) ? 16 : 0);
    }

    /// Finishes the photons that have ended, and starts new ones in their slots.
    template <class Source>
    __device__ __forceinline__ Filing replace_ended(Queue queue, Source source, unsigned peers) {
        const unsigned rank = rank_among(peers);
        std::uint32_t first = 0;
        if (rank == 0) first = atomicAdd(&launch_.counters->next_slot, __popc(peers));
        if (queue != Queue::vacant) finish(stepper_of(source.load_ended()));
        first = __shfl_sync(peers, first, __ffs(int(peers)) - 1);
        if (first + rank >= launch_.end_slot) {
            slice_.is_exhausted = true;
            return {Queue::vacant};
        }
        Stepper stepper = stepper_of({});
        Filing next = store(stepper, job_.start(launch_, stepper, first, rank));
        // Photons that are born together differ only in their direction.
        if (Source::kMoves && next.queue == Queue::search) next.bin ^= direction_cell(stepper.state().where.direction);
        return next;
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
