"""R's files, data sets and fits, to and from pyrglm."""
