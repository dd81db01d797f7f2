// Collects strips, and breaks their column into pages.
#include "flow.h"

#include <math.h>

Strip *flow_detached(Flow *flow, double height) {
    Strip *strip = ALLOCATE(flow->scratch, Strip, 1);
    strip->canvas = flow->blank;
    strip->height = height;
    return strip;
}

Strip *flow_add(Flow *flow, double height, bool keep) {
    Strip *strip = flow_detached(flow, height);
    strip->keep = keep;
    strip->space_before = flow->space;
    strip->starts_page = flow->starts_page;
    strip->anchor = flow->anchor;
    flow->space = 0;
    flow->starts_page = false;
    flow->anchor = 0;
    *(flow->last ? &flow->last->next : &flow->first) = strip;
    return flow->last = strip;
}

void flow_space(Flow *flow, double space) {
    flow->space = fmax(flow->space, space);
}

void flow_keep(Flow *flow, bool keep) {
    if (flow->last)
        flow->last->keep = keep;
}

Strip *flow_add_lines(Flow *flow, Wrapped wrapped, double x, double leading, bool keep) {
    Strip *first = NULL;
    for (size_t i = 0; i < wrapped.count; i++) {
        bool near_an_end = (i == 0 && wrapped.count > 1) || i + 2 == wrapped.count;
        Strip *strip = flow_add(flow, leading, keep || near_an_end);
        canvas_text(&strip->canvas, wrapped.lines[i], x, 0.76 * leading, false);
        first = first ? first : strip;
    }
    return first;
}

void flow_link(Strip *strip, Link link) {
    link.next = strip->links;
    strip->links = ALLOCATE(strip->canvas.operators.scratch, Link, 1);
    *strip->links = link;
}

static double reprise_height(const Strip *strip) {
    return strip->reprise ? strip->reprise->height : 0;
}

// The room that a strip needs for itself and those it keeps. A chain too tall for a page has to break
// somewhere, so it asks only for a good start: up to its first plot, or some lines.
static double room_needed(const Flow *flow, const Strip *strip, bool starts_chain) {
    if (!starts_chain)
        return strip->height;
    double page = flow->height - reprise_height(strip), total = strip->height, start = total;
    for (; strip->keep && strip->next && !strip->next->starts_page; strip = strip->next) {
        total += strip->next->space_before + strip->next->height;
        if (total > page)
            return start;
        if (start < page / 3)
            start = total;
    }
    return total;
}

static double height_through(const Strip *strip, const Strip *last) {
    double height = strip->space_before + strip->height;
    while (strip != last) {
        strip = strip->next;
        height += strip->space_before + strip->height;
    }
    return height;
}

// Moves whole fillers ahead of the object at `*link`, as far as they fit in the room that it cannot use.
static void float_object(Flow *flow, Strip **link, double room) {
    Strip *object = *link, *end = object->object_end, *last = NULL;
    for (Strip *filler = end->next; filler && filler->filler_end && !filler->starts_page;
         filler = last->next) {
        room -= height_through(filler, filler->filler_end);
        if (room < 0)
            break;
        last = filler->filler_end;
    }
    if (!last)
        return;
    *link = end->next;
    end->next = last->next;
    last->next = object;
    object->object_end = NULL;
    flow->last = flow->last == last ? end : flow->last;
}

size_t flow_paginate(Flow *flow) {
    size_t page = 0;
    double y = 0;
    bool starts_chain = true;
    for (Strip **link = &flow->first; *link; link = &(*link)->next) {
        Strip *strip = *link;
        if (strip->object_end && starts_chain && !strip->starts_page && y > 0 &&
            y + strip->space_before + room_needed(flow, strip, true) > flow->height)
            float_object(flow, link, flow->height - y);
        strip = *link;
        if (strip != flow->first) {
            y += strip->space_before;
            if (strip->starts_page || y + room_needed(flow, strip, starts_chain) > flow->height) {
                page++;
                y = reprise_height(strip);
            }
        }
        strip->page = page;
        strip->top = y;
        y += strip->height;
        starts_chain = !strip->keep;
    }
    return page + 1;
}
