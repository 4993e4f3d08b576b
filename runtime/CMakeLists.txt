# The runtime uses nothing of src/.
