/* Reading the parts of one report's JSON that concern other ranks. Texts are made printable, and
 * are in the given arena or in the report. A part that is absent or of the wrong type reads as
 * nothing.
 */
#pragma once

#include "base/json.h"
#include "ranks/agreement.h"
#include "ranks/places.h"

/* What a report states under `format`. It rises when a key that is read here changes its meaning,
 * or digests are made in another way. */
enum { REPORT_FORMAT = 1 };

/* Returns the value of `key` if `record` is an object and the value has this type; or else null. */
json_object *stored_report_get(json_object *record, const char *key, json_type type);
const char *stored_report_text(struct arena *arena, json_object *record, const char *key);

/* Returns why the report cannot be used, or null if it can. */
const char *stored_report_check(struct arena *arena, json_object *report);

struct rank stored_report_rank(json_object *report);
void stored_report_place(struct arena *arena, json_object *report, struct place *place);

/* Reads one entry of `digests`. Returns false if it is damaged. */
bool stored_report_holding(struct arena *arena, json_object *entry, struct holding *holding);
