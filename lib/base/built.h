/*
 * What differs from one installation to the next. The Makefile writes the definitions into a file
 * of their own, so that another prefix or version costs one small compilation.
 */
#pragma once

extern const char built_version[];
extern const char built_datadir[];    /* PREFIX/share/hookline */
extern const char built_sysconfdir[]; /* The folder that holds hookline/hookline.conf. */
