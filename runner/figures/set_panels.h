// The panels of show.ports that have a group of bars for each set of ports, and a line on each loop.
#pragma once

#include "figures/figure_data.h"

typedef struct {
    Panel *panels;
    size_t count;
    bool *is_modelled; // for each of the figure's points, whether its panel has modelled bars
    const char *lines; // for the start of the figure's note
} SetPanels;

// A point that has no probed or modelled value on any set gets no panel. What the bars lack goes into the
// note.
SetPanels set_panels_make(FigureData *figure);
