"""StereoLab (Hales 2002): tags and stereotypes shape cooperation in the Prisoner's Dilemma."""
