SELECT tagging.define_field(NULL, 'score', 'bigint'), tagging.define_field(NULL, 'status', 'text');
