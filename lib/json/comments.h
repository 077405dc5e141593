/* JSON with comments, as editors and agents keep their settings. */
#pragma once

/* Turns comments into spaces, in place, so that every offset and line is still the file's. */
void comments_blank(char *text);
