// Turns the `show` cells into blocks.
#pragma once

#include "study/scene.h"

// An error in the cell's functions becomes a block too, and is recorded in the first sighting's review.
void show_cell(Pages *pages, const Sighting *sightings, size_t count);

bool show_table(Scene *scene, Error *error);
bool show_ports(Scene *scene, Error *error);
bool show_frontend(Scene *scene, Error *error);
bool show_listing(Scene *scene, Error *error);
// Adds the table of an offset sweep's cliffs. `series` parts the subjects, which are in order of offset.
void show_cliffs(Scene *scene, size_t offset_key, const Groups *series);
