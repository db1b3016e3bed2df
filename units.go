package anchored

import "github.com/anchored/anchored/internal/fit/units"

// Importing the package also registers its route for Fit.
func init() { autoRecipes = append(autoRecipes, units.Anchor) }
