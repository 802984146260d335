#include "study/fit/linear_step.hpp"

#include <Eigen/Eigenvalues>
#include <map>

namespace lucerna {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// In units of the error that each parameter would have alone: the least curvature that counts, and the variance
/// that is given to a combination with less.
constexpr double kLeastCurvature = 1e-6, kUndeterminedVariance = 1e10;

/// A row for each bin.
struct Design {
    VectorXd hits, expected;
    std::array<VectorXd, 2> residuals, variances, own_expected;
    std::array<MatrixXd, 2> slopes;
    std::size_t groups = 0;
};

using SensorGroups = std::map<std::size_t, std::vector<Eigen::Index>>;

/// Gives each group the efficiency that fits it best.
void scale_groups(std::vector<FitBin>& bins, const SensorGroups& groups) {
    for (const auto& [group, members] : groups) {
        double excess = 0, signal = 0;
        for (const Eigen::Index i : members) {
            excess += bins[i].hits - bins[i].dark;
            signal += (bins[i].runs[0].signal + bins[i].runs[1].signal) / 2;
        }
        const double efficiency = signal > 0 ? std::max(excess, 0.0) / signal : 0;
        for (const Eigen::Index i : members) {
            for (Prediction& run : bins[i].runs) {
                run.signal *= efficiency;
                run.variance *= efficiency * efficiency;
                for (double& slope : run.slopes) slope *= efficiency;
            }
        }
    }
}

Design design_of(std::vector<FitBin> bins, Eigen::Index parameters, bool free_groups) {
    const auto count = Eigen::Index(bins.size());
    SensorGroups groups;
    for (Eigen::Index i = 0; i < count && free_groups; ++i) groups[bins[i].sensor_group].push_back(i);
    scale_groups(bins, groups);
    Design design{VectorXd(count),
                  VectorXd(count),
                  {VectorXd(count), VectorXd(count)},
                  {VectorXd(count), VectorXd(count)},
                  {VectorXd(count), VectorXd(count)},
                  {MatrixXd(count, parameters), MatrixXd(count, parameters)},
                  groups.size()};
    for (Eigen::Index i = 0; i < count; ++i) {
        const FitBin& bin = bins[i];
        design.hits(i) = bin.hits;
        design.expected(i) = std::max(bin.dark + (bin.runs[0].signal + bin.runs[1].signal) / 2, 1e-3);
        for (std::size_t run = 0; run < 2; ++run) {
            design.residuals[run](i) = bin.hits - bin.dark - bin.runs[run].signal;
            design.variances[run](i) = bin.runs[run].variance;
            design.own_expected[run](i) = std::max(bin.dark + bin.runs[run].signal, 1e-3);
            for (Eigen::Index k = 0; k < parameters; ++k) design.slopes[run](i, k) = bin.runs[run].slopes[k];
        }
    }
    // What a group's own efficiency can mimic says nothing of the parameters.
    for (const auto& [group, members] : groups) {
        for (std::size_t run = 0; run < 2; ++run) {
            VectorXd along = VectorXd::Zero(parameters);
            double norm = 0;
            for (const Eigen::Index i : members) {
                along += design.slopes[run].row(i).transpose() * (bins[i].runs[run].signal / design.expected(i));
                norm += bins[i].runs[run].signal * bins[i].runs[run].signal / design.expected(i);
            }
            for (const Eigen::Index i : members)
                design.slopes[run].row(i) -= along.transpose() * (norm > 0 ? bins[i].runs[run].signal / norm : 0);
        }
    }
    return design;
}

/// The inverse of a curvature, over the combinations that it determines.
struct Inverse {
    MatrixXd known, unknown;
    std::vector<std::vector<std::size_t>> undetermined;
};

/// `noisy` is the curvature that one run alone would give, with its noise in it.
Inverse invert(const MatrixXd& curvature, const MatrixXd& noisy, double bins) {
    const Eigen::Index size = curvature.rows();
    const VectorXd scale = noisy.diagonal().unaryExpr([](double x) { return x > 0 ? 1 / std::sqrt(x) : 1; });
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(scale.asDiagonal() * curvature * scale.asDiagonal());
    Inverse inverse{MatrixXd::Zero(size, size), MatrixXd::Zero(size, size)};
    for (Eigen::Index k = 0; k < size; ++k) {
        const VectorXd direction = scale.cwiseProduct(solver.eigenvectors().col(k));
        const double value = solver.eigenvalues()(k), noise = direction.dot(noisy * direction) - value;
        if (value > kLeastCurvature + 4 * noise / std::sqrt(bins)) {
            inverse.known += direction * direction.transpose() / value;
            continue;
        }
        std::vector<std::size_t>& members = inverse.undetermined.emplace_back();
        VectorXd part = VectorXd::Zero(size);
        for (Eigen::Index i = 0; i < size; ++i) {
            if (std::fabs(solver.eigenvectors()(i, k)) < 0.05) continue;
            members.push_back(std::size_t(i));
            part(i) = direction(i);
        }
        inverse.unknown += kUndeterminedVariance * part * part.transpose();
    }
    return inverse;
}

MatrixXd weighted_square(const MatrixXd& rows, const VectorXd& weights) {
    return rows.transpose() * weights.asDiagonal() * rows;
}

}  // namespace

LinearStep solve_step(std::vector<FitBin> bins, const std::vector<Constraint>& constraints, bool free_groups) {
    const auto size = Eigen::Index(constraints.size());
    const Design design = design_of(std::move(bins), size, free_groups);
    const auto count = double(design.hits.size());
    VectorXd prior_weights(size), prior_offsets(size);
    for (Eigen::Index k = 0; k < size; ++k) {
        prior_weights(k) = constraints[k].prior_weight;
        prior_offsets(k) = constraints[k].prior_offset;
    }
    const MatrixXd priors = prior_weights.asDiagonal(), slopes = (design.slopes[0] + design.slopes[1]) / 2;
    // A run's weights hold nothing of the other, whose residuals they multiply. Otherwise dim bins would bias the fit.
    const std::array<MatrixXd, 2> weights{design.own_expected[0].cwiseInverse().asDiagonal() * design.slopes[0],
                                          design.own_expected[1].cwiseInverse().asDiagonal() * design.slopes[1]};
    const MatrixXd crossed =
        (weights[0].transpose() * design.slopes[1] + weights[1].transpose() * design.slopes[0]) / 2;
    const MatrixXd curvature = (crossed + crossed.transpose()) / 2 + priors,
                   from_data = weighted_square((weights[0] + weights[1]) / 2, design.expected) + priors;
    VectorXd gradient = prior_weights.cwiseProduct(prior_offsets);
    MatrixXd from_simulation = MatrixXd::Zero(size, size);
    for (std::size_t run = 0; run < 2; ++run) {
        gradient += weights[run].transpose() * design.residuals[1 - run] / 2;
        from_simulation += weighted_square(weights[run], design.variances[1 - run]) / 4;
    }

    // A parameter that would pass its bound is held there, and the others are solved for again.
    const Inverse whole = invert(curvature, from_data, count);
    VectorXd step = whole.known * gradient, is_free = VectorXd::Ones(size);
    for (Eigen::Index k = 0; k < size; ++k) {
        if (is_free(k) == 0 || (step(k) > 0 ? constraints[k].may_rise : constraints[k].may_fall)) continue;
        is_free(k) = 0;
        const auto held = [&](const MatrixXd& matrix) -> MatrixXd {
            return is_free.asDiagonal() * matrix * is_free.asDiagonal();
        };
        step = is_free.cwiseProduct(invert(held(curvature), held(from_data), count).known *
                                    is_free.cwiseProduct(gradient));
        k = -1;
    }

    const MatrixXd covariance = whole.known * (from_data + from_simulation) * whole.known + whole.unknown;
    const VectorXd own_noise = (whole.known * from_simulation * whole.known).diagonal().cwiseSqrt();
    const VectorXd residuals = (design.residuals[0] + design.residuals[1]) / 2;
    const VectorXd variances = design.expected + (design.variances[0] + design.variances[1]) / 4;
    const auto chi2_at = [&](const VectorXd& moved) {
        return (residuals - slopes * moved).cwiseAbs2().cwiseQuotient(variances).sum() +
               prior_weights.dot((prior_offsets - moved).cwiseAbs2());
    };
    const double freedom =
        count + double((prior_weights.array() > 0).count() + whole.undetermined.size()) - double(size + design.groups);
    LinearStep result{{step.begin(), step.end()},
                      {own_noise.begin(), own_noise.end()},
                      {},
                      whole.undetermined,
                      chi2_at(VectorXd::Zero(size)),
                      chi2_at(step),
                      std::size_t(std::max(freedom, 0.0))};
    for (Eigen::Index k = 0; k < size; ++k)
        result.covariance.emplace_back(covariance.col(k).begin(), covariance.col(k).end());
    return result;
}

}  // namespace lucerna
