lucerna_layer(ui . USES lucerna_study)
