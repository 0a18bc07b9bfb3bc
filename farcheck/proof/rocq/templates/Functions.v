(* The laws and the derivatives of functions. *)
Set Warnings "-ambiguous-paths".
Require Import Coquelicot.Coquelicot Lia.
Require Export Farcheck.Sums.

Definition slope (f : R -> R) x d := derivable_pt_lim f x d.
Ltac differentiate := intros; apply is_derive_Reals; auto_derive.

Lemma exp_range u : True -> 0 < exp u. Proof. intro; apply exp_pos. Qed.
Definition exp_value := exp_0.
Lemma exp_order u v : True -> True -> u < v -> exp u < exp v. Proof. intros _ _; apply exp_increasing. Qed.
Lemma exp_slope u : True -> slope exp u (exp u). Proof. intro; apply derivable_pt_lim_exp. Qed.

(* exp s is the quotient of top by bottom. *)
Definition graph s top bottom := 0 < bottom /\ exp s * bottom = top.
Lemma exp_times k u : exp (u * IZR (Z.of_nat k)) = exp u ^ k.
Proof. rewrite <- Rpower_pow by apply exp_pos; unfold Rpower; now rewrite ln_exp, INR_IZR_INZ, Rmult_comm. Qed.
Lemma graph_start : graph 0 1 1. Proof. split; rewrite ?exp_0; lra. Qed.
Lemma graph_up k s a b u e : graph s a b -> exp u = e -> graph (s + u * IZR (Z.of_nat k)) (a * e ^ k) b.
Proof. intros [B <-] <-; split; auto; rewrite exp_plus, exp_times; ring. Qed.
Lemma graph_down k s a b u e : graph s a b -> exp u = e -> graph (s + u * IZR (- Z.of_nat k)) a (b * e ^ k).
Proof.
  intros [B <-] <-; pose proof (pow_lt _ k (exp_pos u)); split; [nra |].
  rewrite opp_IZR, <- Ropp_mult_distr_r, exp_plus, exp_Ropp, exp_times; field; lra.
Qed.
Lemma graph_laws s a b : graph s a b ->
  (0 < s -> b < a) /\ (s < 0 -> a < b) /\ (s = 0 -> a = b /\ (s + 1) * b = a) /\ (s = 0 \/ (s + 1) * b < a).
Proof.
  intros [B <-]; split; [| split; [| split]].
  1, 2: intro H; apply exp_increasing in H; rewrite exp_0 in H; nra.
  - intros ->; rewrite exp_0; lra.
  - destruct (Req_dec s 0) as [| H]; [auto | right; apply exp_ineq1 in H; nra].
Qed.

Definition ln_value := ln_1.
Lemma ln_order u v : 0 < u -> 0 < v -> u < v -> ln u < ln v. Proof. intros; now apply ln_increasing. Qed.
Lemma ln_slope u : 0 < u -> slope ln u (1 / u). Proof. differentiate; auto; lra. Qed.

Lemma sqrt_range u : 0 <= u -> 0 <= sqrt u /\ sqrt u ^ 2 = u.
Proof. split; [apply sqrt_pos | now apply pow2_sqrt]. Qed.
Definition sqrt_value := sqrt_0.
Lemma sqrt_order u v : 0 <= u -> 0 <= v -> u < v -> sqrt u < sqrt v. Proof. apply sqrt_lt_1. Qed.
Lemma sqrt_slope u : 0 < u -> slope sqrt u (1 / (2 * sqrt u)). Proof. differentiate; auto; lra. Qed.

Lemma sigmoid_exp u : sigmoid u * (1 + exp u) = exp u.
Proof. unfold sigmoid; rewrite exp_Ropp; pose proof (exp_pos u); field; lra. Qed.
Lemma sigmoid_range u : True -> 0 < sigmoid u /\ sigmoid u < 1.
Proof. pose proof (sigmoid_exp u); pose proof (exp_pos u); nra. Qed.
Lemma sigmoid_value : sigmoid 0 = 1 / 2. Proof. pose proof (sigmoid_exp 0) as H; rewrite exp_0 in H; lra. Qed.
Lemma sigmoid_order u v : True -> True -> u < v -> sigmoid u < sigmoid v.
Proof.
  intros _ _ H; pose proof (exp_pos (- v)); pose proof (exp_increasing (- v) (- u)).
  unfold sigmoid, Rdiv; rewrite !Rmult_1_l; apply Rinv_lt_contravar; nra.
Qed.
Lemma sigmoid_mirror u : True -> sigmoid u + sigmoid (- u) = 1.
Proof. intro; unfold sigmoid; rewrite Ropp_involutive, exp_Ropp; pose proof (exp_pos u); field; lra. Qed.
Lemma sigmoid_slope u : True -> slope sigmoid u (sigmoid u * (1 - sigmoid u)).
Proof. pose proof (exp_pos (- u)); unfold sigmoid; differentiate; [| field]; lra. Qed.

Lemma asin_value : asin (-1) = - PI / 2 /\ asin 0 = 0 /\ asin 1 = PI / 2.
Proof. change (-1) with (- (1)); rewrite asin_opp, asin_0, asin_1; lra. Qed.
Lemma asin_order u v : -1 <= u /\ u <= 1 -> -1 <= v /\ v <= 1 -> u < v -> asin u < asin v.
Proof.
  intros; pose proof (asin_bound u); pose proof (asin_bound v).
  apply sin_increasing_0; try lra; now rewrite !sin_asin.
Qed.
Lemma asin_mirror u : -1 <= u /\ u <= 1 -> asin u + asin (- u) = 0. Proof. rewrite asin_opp; lra. Qed.

Lemma asin_slope u : -1 < u /\ u < 1 -> slope asin u (1 / sqrt (1 - u ^ 2)).
Proof. intro H; apply (derive_pt_eq_1 _ _ _ (derivable_pt_asin u H)); now rewrite derive_pt_asin, Rsqr_pow2. Qed.

Lemma floor_range u : True -> floor u <= u /\ u < floor u + 1.
Proof. unfold floor; pose proof (base_Int_part u); lra. Qed.
Lemma Int_part_whole k : Int_part (IZR k) = k.
Proof.
  destruct (floor_range (IZR k) I) as [A B]; unfold floor in *; rewrite <- plus_IZR in B.
  apply le_IZR in A; apply lt_IZR in B; lia.
Qed.
Lemma power_rules b k : whole k -> (k = 0 -> whole_power b k = 1) /\
  (0 <= k \/ b <> 0 -> whole_power b (k + 1) = b * whole_power b k) /\ (0 < b -> whole_power b k = exp (k * ln b)).
Proof.
  intros [z ->]; unfold whole_power; rewrite <- plus_IZR, !Int_part_whole; repeat split.
  - intro E; now rewrite (eq_IZR _ _ E).
  - intros [H | H]; [| rewrite powerRZ_add by auto; simpl; ring]. apply le_IZR in H.
    rewrite <- (Z2Nat.id z H), Z.add_1_r, <- Nat2Z.inj_succ, <- !pow_powerRZ; reflexivity.
  - apply powerRZ_Rpower.
Qed.

Lemma tanh_meaning u : tanh u = sigmoid (u * 2) * 2 - 1.
Proof.
  unfold tanh, sinh, cosh, sigmoid; replace (u * 2) with (u + u) by ring.
  rewrite !exp_Ropp, exp_plus; pose proof (exp_pos u); field; nra.
Qed.

Lemma slope_constant c x : slope (fun _ => c) x 0. Proof. apply derivable_pt_lim_const. Qed.
Lemma slope_variable x : slope (fun y => y) x 1. Proof. apply derivable_pt_lim_id. Qed.
Lemma slope_add f g x a b : slope f x a -> slope g x b -> slope (fun y => f y + g y) x (a + b).
Proof. apply derivable_pt_lim_plus. Qed.
Lemma slope_mul f g x a b : slope f x a -> slope g x b -> slope (fun y => f y * g y) x (a * g x + f x * b).
Proof. apply derivable_pt_lim_mult. Qed.
Lemma slope_equal f x a b : slope f x a -> a = b -> slope f x b. Proof. now intros ? <-. Qed.
Lemma slope_div f g x a b : slope f x a -> slope g x b -> g x <> 0 ->
  slope (fun y => f y / g y) x (a * (1 / g x) + b * (- f x / g x ^ 2)).
Proof. intros A B N; eapply slope_equal; [apply (derivable_pt_lim_div f g x a b A B N) | unfold Rsqr; now field]. Qed.
Lemma slope_div_constant f c x a : slope f x a -> slope (fun y => f y / c) x (a * (1 / c)).
Proof.
  intro A; eapply slope_equal; [apply (slope_mul f (fun _ => / c) x a 0 A), slope_constant | unfold Rdiv; ring].
Qed.
Lemma slope_chain g f x a b : slope f x a -> slope g (f x) b -> slope (fun y => g (f y)) x (b * a).
Proof. apply derivable_pt_lim_comp. Qed.
Lemma neg_slope u : True -> slope Ropp u (-1). Proof. intro; apply (derivable_pt_lim_opp _ u 1 (slope_variable u)). Qed.
Lemma pow_slope k u : True -> slope (fun y => y ^ k) u (IZR (Z.of_nat k) * u ^ pred k).
Proof. intro; rewrite <- INR_IZR_INZ; apply derivable_pt_lim_pow. Qed.
Lemma slope_sum n (f : matrix) x d :
  each n (fun i => slope (fun y => f y i) x (d i)) -> slope (fun y => sum n (f y)) x (sum n d).
Proof.
  rewrite each_nat; unfold sum; induction (count n); intro H; simpl; [apply slope_constant |].
  apply slope_add; auto.
Qed.
Definition steady (P : R -> Prop) (x : R) := locally x (fun y => P y <-> P x).
Lemma steady_constant (P : Prop) x : steady (fun _ => P) x. Proof. now exists posreal_one. Qed.
Lemma keeps_order f g (x : R) : continuity_pt f x -> continuity_pt g x -> f x <> g x ->
  locally x (fun y => f y < g y /\ f x < g x \/ g y < f y /\ g x < f x).
Proof.
  intros F G N; assert (p : 0 < Rabs (f x - g x)) by (apply Rabs_pos_lt; lra).
  generalize (proj1 (continuity_pt_locally _ _) (continuity_pt_minus f g x F G) (mkposreal _ p)).
  apply filter_imp; unfold minus_fct; simpl; intro; split_Rabs; lra.
Qed.
Ltac by_order := intros F G N; generalize (keeps_order _ _ _ F G N); unfold steady; apply filter_imp; intros; lra.
Lemma steady_lt f g x : continuity_pt f x -> continuity_pt g x -> f x <> g x -> steady (fun y => f y < g y) x.
Proof. by_order. Qed.
Lemma steady_le f g x : continuity_pt f x -> continuity_pt g x -> f x <> g x -> steady (fun y => f y <= g y) x.
Proof. by_order. Qed.
Lemma steady_eq f g x : continuity_pt f x -> continuity_pt g x -> f x <> g x -> steady (fun y => f y = g y) x.
Proof. by_order. Qed.
Lemma slope_when P f g x a b : steady P x -> (P x -> slope f x a) -> (~ P x -> slope g x b) ->
  slope (fun y => when (P y) (f y) (g y)) x (when (P x) a b).
Proof.
  unfold steady; intros S F G; apply is_derive_Reals; destruct (classic (P x)) as [H | H].
  - rewrite when_true by auto; apply (is_derive_ext_loc f), is_derive_Reals, F, H.
    revert S; apply filter_imp; intros; rewrite when_true; tauto.
  - rewrite when_false by auto; apply (is_derive_ext_loc g), is_derive_Reals, G, H.
    revert S; apply filter_imp; intros; rewrite when_false; tauto.
Qed.
Lemma slope_derive f x d : slope f x d -> Derive f x = d.
Proof. intro; now apply is_derive_unique, is_derive_Reals. Qed.
Lemma slope_exists f x g y d : (forall z, f z = g z) -> x = y -> slope g y d -> ex_derive f x = True.
Proof. intros E -> H; apply iff_eq; split; auto; exists d; now apply is_derive_Reals; rewrite (pointwise f g E). Qed.
Lemma slope_given f x d : ex_derive f x /\ Derive f x = d -> slope f x d.
Proof. intros [E <-]; now apply is_derive_Reals, Derive_correct. Qed.
Lemma slope_continuous f x d : slope f x d -> continuity_pt f x.
Proof. intro H; apply derivable_continuous_pt; now exists d. Qed.
Lemma continuous_add f g x : continuity_pt f x -> continuity_pt g x -> continuity_pt (fun y => f y + g y) x.
Proof. apply continuity_pt_plus. Qed.
Lemma continuous_mul f g x : continuity_pt f x -> continuity_pt g x -> continuity_pt (fun y => f y * g y) x.
Proof. apply continuity_pt_mult. Qed.
Lemma continuous_div f g x :
  continuity_pt f x -> continuity_pt g x -> g x <> 0 -> continuity_pt (fun y => f y / g y) x.
Proof. apply continuity_pt_div. Qed.
Lemma continuous_chain g f x : continuity_pt f x -> continuity_pt g (f x) -> continuity_pt (fun y => g (f y)) x.
Proof. apply continuity_pt_comp. Qed.
Lemma Rabs_continuous u : continuity_pt Rabs u. Proof. apply Rcontinuity_abs. Qed.
Lemma sqrt_continuous u : continuity_pt sqrt u. Proof. apply continuity_pt_filterlim, continuous_sqrt. Qed.

Lemma mean_value f d a b : (forall x, Rmin a b <= x /\ x <= Rmax a b -> slope f x (d x)) ->
  ~ forall x, ~ (Rmin a b <= x /\ x <= Rmax a b /\ f b - f a = d x * (b - a)).
Proof.
  intros H N; destruct (MVT_gen f a b d) as (x & A & B); [| | apply (N x); tauto].
  - intros; apply is_derive_Reals, H; lra.
  - intros x r; apply (slope_continuous f x (d x)), H, r.
Qed.

Section Monotone.
  Context (f d : R -> R) (a b : R) (C : forall x, a <= x /\ x <= b -> continuity_pt f x).
  Context (D : forall x, a < x /\ x < b -> slope f x (d x)).
  Lemma inner_mean_value : a < b -> exists x, (a < x /\ x < b) /\ f b - f a = d x * (b - a).
  Proof.
    intro L; destruct (MVT f id a b (fun x r => exist _ (d x) (D x r)) (fun x _ => derivable_pt_id x) L C) as (x & r & E).
    - intros; apply derivable_continuous_pt, derivable_pt_id.
    - exists x; split; auto; rewrite derive_pt_id in E; unfold id in E; simpl in E; lra.
  Qed.
  Ltac by_mean_value := intros H L; destruct (inner_mean_value L) as (x & r & E); apply H in r; nra.
  Lemma rises_le : (forall x, a < x /\ x < b -> 0 <= d x) -> a < b -> f a <= f b. Proof. by_mean_value. Qed.
  Lemma rises_lt : (forall x, a < x /\ x < b -> 0 < d x) -> a < b -> f a < f b. Proof. by_mean_value. Qed.
  Lemma falls_le : (forall x, a < x /\ x < b -> d x <= 0) -> a < b -> f b <= f a. Proof. by_mean_value. Qed.
  Lemma falls_lt : (forall x, a < x /\ x < b -> d x < 0) -> a < b -> f b < f a. Proof. by_mean_value. Qed.
End Monotone.

Lemma power_order k a b : 0 <= a -> a < b -> a ^ S k < b ^ S k.
Proof. intros A B; induction k; [simpl; lra |]; pose proof (pow_le a (S k) A); simpl in *; nra. Qed.
Lemma even_power k a : a ^ (2 * k) = Rabs a ^ (2 * k). Proof. now rewrite !pow_mult, pow2_abs. Qed.
Lemma even_order k a b : (Rabs a < Rabs b -> a ^ (2 * S k) < b ^ (2 * S k)) /\ (Rabs a = Rabs b -> a ^ (2 * S k) = b ^ (2 * S k)).
Proof. rewrite (even_power _ a), (even_power _ b); split; [apply power_order, Rabs_pos | congruence]. Qed.
Lemma odd_order k a b : (a < b -> a ^ S (2 * k) < b ^ S (2 * k)) /\ (a = b -> a ^ S (2 * k) = b ^ S (2 * k)).
Proof.
  split; [| congruence]. assert (N : forall x, (- x) ^ S (2 * k) = - x ^ S (2 * k)).
  { intro x; cbn [pow]; rewrite (even_power k x), (even_power k (- x)), Rabs_Ropp; ring. }
  pose proof (power_order (2 * k)) as P; pose proof (P a b); pose proof (P (- b) (- a)); pose proof (P 0 b); pose proof (P 0 (- a)).
  rewrite ?N, ?pow_i in * by lia; lra.
Qed.
Lemma exponent_order j k a b : (j <? k)%nat = true -> a = b -> 0 < a ->
  (1 < a -> a ^ j < b ^ k) /\ (a < 1 -> b ^ k < a ^ j) /\ (a = 1 -> a ^ j = b ^ k).
Proof.
  intros L <- A; apply Nat.ltb_lt in L; repeat split; intro H; [now apply Rlt_pow | | now rewrite H, !pow1].
  replace k with (j + (k - j))%nat by lia; rewrite pow_add.
  assert (0 <= a ^ (k - j) < 1) by (apply pow_lt_1_compat; [lra | lia]); pose proof (pow_lt a j A); nra.
Qed.

Definition density t := exp (- t ^ 2 / 2) / sqrt (PI * 2).
Lemma density_positive t : 0 < density t.
Proof. apply Rdiv_lt_0_compat; [apply exp_pos | apply sqrt_lt_R0; pose proof pi_range; lra]. Qed.
Lemma density_continuous t : continuous density t.
Proof. apply (ex_derive_continuous density); unfold density; now auto_derive. Qed.
Lemma Phi_slope u : True -> slope Phi u (density u).
Proof.
  intro; apply (slope_equal _ _ (0 + density u)); [apply slope_add; [apply slope_constant |] | ring].
  apply is_derive_Reals, (is_derive_RInt density _ 0), density_continuous.
  apply filter_forall; intro; apply (RInt_correct density), (ex_RInt_continuous density); intros; apply density_continuous.
Qed.
Lemma Phi_value : Phi 0 = 1 / 2. Proof. unfold Phi; rewrite RInt_point; apply Rplus_0_r. Qed.
Lemma Phi_order u v : True -> True -> u < v -> Phi u < Phi v.
Proof.
  intros _ _; apply (rises_lt Phi density); intros; auto using density_positive, Phi_slope.
  exact (slope_continuous _ _ _ (Phi_slope x I)).
Qed.
Lemma Phi_mirror u : True -> Phi u + Phi (- u) = 1.
Proof.
  intro; destruct (classic (Phi u + Phi (- u) = 1)) as [| N]; auto; exfalso.
  apply (mean_value (fun x => Phi x + Phi (- x)) (fun _ => 0) 0 u).
  - intros x _; eapply slope_equal; [apply slope_add; [| apply (slope_chain Phi Ropp); [apply neg_slope, I |]]; apply Phi_slope, I |].
    unfold density; replace ((- x) ^ 2) with (x ^ 2); ring.
  - intros x (_ & _ & E); rewrite Ropp_0, Phi_value in E; lra.
Qed.
