// A wrapped slab of scintillator, 5 m from the origin, with four sensors on one edge, and a fifth in the open air.
#pragma once

#include <G4Box.hh>
#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4LogicalVolume.hh>
#include <G4NistManager.hh>
#include <G4OpticalSurface.hh>
#include <G4PVPlacement.hh>
#include <G4PVReplica.hh>
#include <G4SDManager.hh>
#include <G4SystemOfUnits.hh>
#include <G4VUserDetectorConstruction.hh>

#include "hits.hpp"

class Tile final : public G4VUserDetectorConstruction {
public:
    explicit Tile(Way way) : way_(way) {}

    G4VPhysicalVolume* Construct() override {
        G4NistManager& nist = *G4NistManager::Instance();
        G4Material *air = nist.FindOrBuildMaterial("G4_AIR"), *glass = nist.FindOrBuildMaterial("G4_Pyrex_Glass"),
                   *plastic = nist.FindOrBuildMaterial("G4_POLYSTYRENE");
        air->SetMaterialPropertiesTable(table({{"RINDEX", 1}}));
        glass->SetMaterialPropertiesTable(table({{"RINDEX", 1.47}}));
        plastic->SetMaterialPropertiesTable(scintillator());

        G4LogicalVolume *world = box("World", {6 * m, 1 * m, 1 * m}, air),
                        *wrap = box("Wrap", {102, 53, 11}, nist.FindOrBuildMaterial("G4_TEFLON"));
        G4LogicalVolume *gap = box("Gap", {101, 52, 10.5}, air), *slab = box("Slab", {100, 50, 10}, plastic),
                        *row = box("Row", {100, 1, 10}, air);
        G4LogicalVolume *cell = box("Cell", {25, 1, 10}, air), *sensor = box("Sensor", {15, 1, 8}, glass);
        auto* const turn = new G4RotationMatrix;
        turn->rotateZ(30 * deg);
        new G4PVPlacement(turn, {5 * m, 0, 0}, wrap, "wrap", world, false, 0);
        new G4PVPlacement(nullptr, {}, gap, "gap", wrap, false, 0);
        new G4PVPlacement(nullptr, {0, -0.5, 0}, slab, "slab", gap, false, 0);
        new G4PVPlacement(nullptr, {0, 50.5, 0}, row, "row", gap, false, 0);
        new G4PVReplica("cell", cell, row, kXAxis, 4, 50);
        new G4PVPlacement(nullptr, {}, sensor, "sensor", cell, false, 0);

        auto* const paint = new G4OpticalSurface("Paint", unified, groundfrontpainted, dielectric_dielectric);
        paint->SetMaterialPropertiesTable(table({{"REFLECTIVITY", 0.95}}));
        new G4LogicalSkinSurface("WrapSkin", wrap, paint);
        auto* const hall = new G4PVPlacement(nullptr, {}, world, "world", nullptr, false, 0);
        auto* const monitor =
            new G4PVPlacement(nullptr, {}, box("Monitor", {15, 15, 1}, glass), "monitor", world, false, 0);
        if (way_ != Way::entry) {
            auto* const cathode = new G4OpticalSurface("Cathode", unified, polished, dielectric_metal);
            cathode->SetMaterialPropertiesTable(table({{"REFLECTIVITY", 0.2}, {"EFFICIENCY", 0.4}}));
            new G4LogicalSkinSurface("SensorSkin", sensor, cathode);
            new G4LogicalBorderSurface("MonitorFace", hall, monitor, cathode);
        }
        return hall;
    }

    void ConstructSDandField() override {
        auto* const sensors = new Sensors(way_);
        G4SDManager::GetSDMpointer()->AddNewDetector(sensors);
        SetSensitiveDetector("Sensor", sensors);
        SetSensitiveDetector("Monitor", sensors);
    }

private:
    static G4LogicalVolume* box(const char* name, const G4ThreeVector& half, G4Material* material) {
        return new G4LogicalVolume(new G4Box(name, half.x(), half.y(), half.z()), material, name);
    }

    static G4MaterialPropertiesTable* table(std::initializer_list<std::pair<const char*, double>> flat) {
        auto* const properties = new G4MaterialPropertiesTable;
        for (const auto& [name, value] : flat) properties->AddProperty(name, {2 * eV, 4 * eV}, {value, value});
        return properties;
    }

    static G4MaterialPropertiesTable* scintillator() {
        G4MaterialPropertiesTable* const properties = table({{"ABSLENGTH", 1.5 * m}});
        properties->AddProperty("RINDEX", {2 * eV, 2.5 * eV, 3 * eV, 3.5 * eV, 4 * eV}, {1.58, 1.595, 1.62, 1.66, 1.72},
                                false, true);
        properties->AddProperty("SCINTILLATIONCOMPONENT1", {2.5 * eV, 2.9 * eV, 3.2 * eV}, {0, 1, 0});
        properties->AddProperty("SCINTILLATIONCOMPONENT2", {2.1 * eV, 2.4 * eV, 2.8 * eV}, {0, 1, 0});
        for (const auto& [name, value] : {std::pair{"SCINTILLATIONYIELD", 1000 / MeV},
                                          {"RESOLUTIONSCALE", 1.0},
                                          {"SCINTILLATIONYIELD1", 0.7},
                                          {"SCINTILLATIONYIELD2", 0.3},
                                          {"SCINTILLATIONTIMECONSTANT1", 2 * ns},
                                          {"SCINTILLATIONTIMECONSTANT2", 14 * ns}})
            properties->AddConstProperty(name, value);
        return properties;
    }

    Way way_;
};
