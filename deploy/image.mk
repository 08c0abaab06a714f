# make image IMAGE=registry.example.org/fleetkeep-ee:2.0.0
CONTAINER_RUNTIME ?= $(if $(shell command -v podman),podman,docker)
IMAGE_DIR ?= build/image

.PHONY: image image-context

image: image-context
	$(if $(IMAGE),,$(error Name the image: make image IMAGE=registry.example.org/fleetkeep-ee:2.0.0))
	$(CONTAINER_RUNTIME) build --file "$(IMAGE_DIR)/context/Containerfile" --tag "$(IMAGE)" "$(IMAGE_DIR)/context"
	$(CONTAINER_RUNTIME) push "$(IMAGE)"

image-context: $(READY)
	ansible-galaxy collection build --force --output-path "$(IMAGE_DIR)"
	mv "$(IMAGE_DIR)"/fleetkeep-k8s-*.tar.gz "$(IMAGE_DIR)/fleetkeep-k8s.tar.gz"
	cp deploy/execution-environment.yml "$(IMAGE_DIR)"
	cd "$(IMAGE_DIR)" && ansible-builder create --context context --output-filename Containerfile
