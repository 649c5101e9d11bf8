package install

import "github.com/kardianos/service"

func newManager(config *service.Config) (manager, error) { return service.New(nil, config) }
