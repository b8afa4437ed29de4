"""Makes pipelines trained with other packages faster, and changes no weight."""
