#include <iostream>
#include <lucerna/lucerna.hpp>

int main() try {
    auto setup = lucerna::Setup::open("example:tank.toml");
    setup.set("source.count", 2e4);
    lucerna::Simulation simulation(setup);
    std::cout << simulation.run().summary().hits << " hits\n";

    setup.set("material.Scintillator.ABSLENGTH.scale", 0.5);
    simulation.update(setup);
    const lucerna::Results results = simulation.run({.events = 2});
    std::cout << results.event(0).hits().size() << " hits with half the absorption length\n";
    for (const lucerna::Hit& hit : results.event(1).hits().first(3)) {
        std::cout << "sensor " << hit.sensor_id << " at " << hit.time << " ns\n";
    }
} catch (const lucerna::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
