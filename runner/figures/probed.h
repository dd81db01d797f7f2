// The probe's figure for a stored run that has no map of the ports, and so no sets.
#pragma once

#include "figures/figure_data.h"

// Adds nothing for any other run, or if the measurement was not probed.
void probed_show_if_known(FigureData *figure);
