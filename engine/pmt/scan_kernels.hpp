#pragma once

#include "pmt/matrices.hpp"
#include "pmt/scan.hpp"

namespace lucerna {

/// What every scan kernel reads and writes. A thread takes one point of the domain for one item.
struct ScanParams {
    ScanKind kind;
    PmtView tables;
    Span<const PmtTube> items;
    Span<const float> points;
    float wavelength, s_fraction, cos_polar;
    float* out;

    LUCERNA_HD std::uint32_t item(std::size_t i) const { return std::uint32_t(i) / std::uint32_t(points.size); }
    LUCERNA_HD float point(std::size_t i) const { return points[std::uint32_t(i) % std::uint32_t(points.size)]; }
};

/// Four floats that a GPU stores at once.
struct alignas(16) ScanRow {
    float a, b, c, d;
};

/// A layer as the films see it: the glass is clear, and the vacuum's index is 1.
LUCERNA_HD Film stack_layer(const PmtWindow& window, std::uint32_t layer) {
    if (layer == 0) return {{window.glass, 0}, 0};
    if (layer > window.category().film_count) return {{window.vacuum, 0}, 0};
    return window.tables.layer(window.category(), layer, window.energy_ev());
}

/// The scans that only look up tables.
struct ScanProperties {
    ScanParams job;

    LUCERNA_HD void operator()(std::size_t i) const {
        const PmtTube tube = job.items[job.item(i)];
        const CategoryRecord& category = job.tables.categories[tube.category];
        const float x = job.point(i);
        switch (job.kind) {
            case ScanKind::rindex: return write_indices(i, category, x);
            case ScanKind::qeshape:
            case ScanKind::s_qeshape: job.out[i] = job.tables.value(category.qe, x); return;
            case ScanKind::cetheta:
                job.out[i] = job.tables.value(category.ce_theta, x * float(180 / kPi) + kAngleShift);
                return;
            case ScanKind::cecosth: job.out[i] = job.tables.value(category.ce_cos, x + kAngleShift); return;
            case ScanKind::s_qescale: job.out[i] = tube.qe_scale; return;
            case ScanKind::catspec: return write_stack(i, own_window(job.tables, tube, float(kHc) / x));
            default: return write_stack(i, own_window(job.tables, tube, job.wavelength));
        }
    }

    LUCERNA_HD void write_indices(std::size_t i, const CategoryRecord& category, float energy_ev) const {
        const std::size_t layers = category.film_count + 2, points = job.points.size;
        float* out = job.out + job.item(i) * layers * 2 * points + i % points;
        for (std::uint32_t j = 0; j < layers; ++j, out += 2 * points) {
            const Complex index = job.tables.layer(category, j, energy_ev).index;
            out[0] = index.re;
            out[points] = index.im;
        }
    }

    LUCERNA_HD void write_stack(std::size_t i, const PmtWindow& window) const {
        const CategoryRecord& category = window.category();
        const std::uint32_t layers = category.film_count + 2;
        ScanRow* const rows = reinterpret_cast<ScanRow*>(job.out) + i * layers;
        for (std::uint32_t j = 0; j < layers; ++j) {
            const Film layer = stack_layer(window, j);
            rows[j] = {layer.index.re, layer.index.im, layer.thickness, 0};
        }
        if (job.kind == ScanKind::catspec) return;
        rows[0].d = float(window.tube.category);
        rows[1].d = job.kind == ScanKind::spec ? window.tube.qe_scale : job.tables.collection(category, job.cos_polar);
        rows[2].d = job.tables.value(category.qe, window.energy_ev());
        rows[3].d = window.qe();
    }
};

/// art, arte and atqc.
struct ScanPowers {
    ScanParams job;

    LUCERNA_HD void operator()(std::size_t i) const {
        const PmtWindow window = own_window(job.tables, job.items[job.item(i)], job.wavelength);
        const float mu = job.point(i), sine2 = (1 - mu) * (1 + mu), s_fraction = sine2 > 0 ? job.s_fraction : 0;
        const PolarisedPowers both = window.powers(std::fabs(mu), mu < 0);
        const Powers mixed = both.mixed(s_fraction), mean = both.mixed(0.5f);
        ScanRow* const rows = reinterpret_cast<ScanRow*>(job.out);
        if (job.kind == ScanKind::art) {
            rows[4 * i] = {both.s.absorbed(), both.p.absorbed(), mean.absorbed(), mixed.absorbed()};
            rows[4 * i + 1] = {both.s.reflected, both.p.reflected, mean.reflected, mixed.reflected};
            rows[4 * i + 2] = {both.s.transmitted, both.p.transmitted, mean.transmitted, mixed.transmitted};
            rows[4 * i + 3] = {s_fraction, job.wavelength, std::sqrt(s_fraction * sine2), mu};
            return;
        }
        const float passing = mixed.transmitted / max(mixed.reflected + mixed.transmitted, 1e-30f);
        const float conversion = mu < 0 ? window.conversion() : 0;
        rows[i] = job.kind == ScanKind::arte ? ScanRow{mixed.absorbed(), 1 - passing, passing, conversion}
                                             : ScanRow{mixed.absorbed(), passing, conversion,
                                                       job.tables.collection(window.category(), job.cos_polar)};
    }
};

/// ll and comp.
struct ScanMatrices {
    ScanParams job;

    LUCERNA_HD void operator()(std::size_t i) const {
        const PmtWindow window = own_window(job.tables, job.items[job.item(i)], job.wavelength);
        const float mu = job.point(i);
        const std::uint32_t count = window.category().film_count + 2;
        LayerBlock* const blocks = reinterpret_cast<LayerBlock*>(job.out);
        const auto layers = [&](std::uint32_t j) { return stack_layer(window, mu < 0 ? j : count - 1 - j); };
        const auto take = [&](std::uint32_t j, const LayerBlock& block) {
            if (job.kind == ScanKind::ll) blocks[i * count + j] = block;
        };
        const LayerBlock stack = walk_layers({layers(0).index.re, std::fabs(mu), job.wavelength}, layers, count, take);
        if (job.kind == ScanKind::comp) blocks[i] = stack;
    }
};

struct ScanFilm {
    Span<const Film> layers;
    Span<const float> wavelengths, cosines;
    Span<PolarisedPowers> out;

    LUCERNA_HD void operator()(std::size_t i) const {
        const PlaneWave wave(layers[0].index.re, cosines[i % cosines.size], wavelengths[i / cosines.size]);
        const auto films = [&](std::uint32_t j) { return layers[j + 1]; };
        out[i] = solve_films(wave, films, std::uint32_t(layers.size - 2), layers[layers.size - 1].index);
    }
};

}  // namespace lucerna
