/* A library that the scripted plug-in links, built with several gains. */
double gain(void) { return GAIN; }
